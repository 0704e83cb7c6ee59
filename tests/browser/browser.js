// Serves the folder WEB_FOLDER on localhost, for tests in Chromium.
import {once} from "node:events";
import {readdir, readFile} from "node:fs/promises";
import {createServer} from "node:http";
import {extname, join} from "node:path";
import {after} from "node:test";

export {browserTest} from "./chromium.js";

const folder = process.env.WEB_FOLDER;
const files = await readdir(folder);
const types = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm"};
const server = createServer(async (request, response) => {
  const name = request.url.slice(1);
  if (!files.includes(name)) return response.writeHead(404).end();
  response.writeHead(200, {"Content-Type": types[extname(name)]}).end(await readFile(join(folder, name)));
}).listen(0, "127.0.0.1");
await once(server, "listening");
after(() => server.close());

export const origin = `http://127.0.0.1:${server.address().port}`;
