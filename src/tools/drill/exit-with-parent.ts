// Loaded first in each of a drill's processes, so that none outlives a drill that is itself killed.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.channel?.unref();
