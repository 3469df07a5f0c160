// A process for tests to freeze and kill. `startProcess` in embedded.js drives it.
import { moveEmbeddedLedger } from "../../dist/adapters/ledger/embedded/move.js";
import { connectEmbedded } from "../../dist/adapters/ledger/embedded/open.js";
import { openDatabase } from "../../dist/adapters/ledger/open-database.js";
import { StateFolder } from "../../dist/adapters/ledger/state/state-folder.js";

const folder = process.argv[2];
let database;

const commands = {
  async open() {
    database = await openDatabase({ url: undefined, folder, logger: console });
  },
  query: (text, values) => database.query(text, values),
  close: () => database.close(),
  move: (url) => moveEmbeddedLedger({ url, folder, logger: console }),
  /** Answers from inside a transaction that never ends. */
  async hold(text) {
    database = await connectEmbedded(new StateFolder(folder), console, { idleInTransactionMs: 1000 });
    return new Promise((resolve, reject) => {
      database.transaction((sql) => new Promise(() => resolve(sql.query(text)))).catch(reject);
    });
  },
  /** Lets the process end by itself. */
  leave: () => void setImmediate(() => process.disconnect()),
};

process.on("message", async ([command, ...args]) => {
  try {
    process.send({ result: await commands[command](...args) });
  } catch (error) {
    process.send({ error: error.message });
  }
});
