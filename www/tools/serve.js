// Serves dist/ on loopback, on PORT or else the first free port from 8000.

import { context } from "esbuild";

const server = await context({});
const { port } = await server.serve({
  servedir: "dist",
  host: "127.0.0.1",
  ...(process.env.PORT ? { port: Number(process.env.PORT) } : {}),
});
console.log(`Piecework is at http://127.0.0.1:${port}/ (Ctrl+C stops it)`);
