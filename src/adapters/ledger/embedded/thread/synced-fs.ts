import fs from "node:fs";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { CAN_SYNC_FOLDERS } from "../../state/durable-files.ts";

/** The parts of Emscripten's file system that PGlite's types leave out. */
interface Emscripten {
  FS: { isDir(mode: number): boolean };
  NODEFS: {
    stream_ops: { fsync?: (stream: { nfd: number; node: { mode: number } }) => number };
    tryFSOperation(operation: () => void): void;
  };
}

/** PGlite's own file system answers fsync without doing anything. */
export class SyncedFs extends NodeFS {
  override async init(...args: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...args);
    const preRun = [...(emscriptenOpts.preRun ?? []), (module: unknown) => addFsync(module as Emscripten)];
    return { emscriptenOpts: { ...emscriptenOpts, preRun } };
  }
}

function addFsync({ FS, NODEFS }: Emscripten): void {
  NODEFS.stream_ops.fsync = ({ nfd, node }) => {
    if (CAN_SYNC_FOLDERS || !FS.isDir(node.mode)) NODEFS.tryFSOperation(() => fs.fsyncSync(nfd));
    return 0;
  };
}
