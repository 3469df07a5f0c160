/** In each list, an entry may import only those after it. */
const ORDERS = {
  src: ["index.ts", "app", "tools", "operations", "adapters", "pipeline", "domain", "support"],
  "src/app": ["cli", "library.ts", "service", "http", "metrics", "runtime.ts", "open-context.ts", "config"],
};

const pointsOneWay = Object.entries(ORDERS).flatMap(([folder, order]) =>
  order.slice(1).map((entry, position) => ({
    name: `${entry}-imports-upward`,
    severity: "error",
    from: { path: `^${folder}/${entry}` },
    to: { path: order.slice(0, position + 1).map((above) => `^${folder}/${above}`) },
  })),
);

export default {
  forbidden: [
    ...pointsOneWay,
    { name: "files-in-a-circle", severity: "error", from: {}, to: { circular: true } },
    { name: "folders-in-a-circle", severity: "error", scope: "folder", from: {}, to: { circular: true } },
    {
      name: "domain-does-io",
      severity: "error",
      from: { path: "^src/domain" },
      to: { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|module|url)$" },
    },
  ],
  options: {
    // Imports of types count too.
    tsPreCompilationDeps: true,
    exclude: "node_modules",
  },
};
