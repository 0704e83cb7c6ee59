// Gives each test a fresh profile of headless Chromium, and the folder WEB_FOLDER on localhost.
import assert from "node:assert/strict";
import {execFileSync} from "node:child_process";
import {once} from "node:events";
import {mkdtemp, readdir, readFile, rm} from "node:fs/promises";
import {createServer} from "node:http";
import {tmpdir} from "node:os";
import {extname, join} from "node:path";
import {after, test} from "node:test";
import {chromium} from "playwright-core";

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

// The profile is on disk, as a player's is: a private window keeps IndexedDB in memory.
export function browserTest(name, body) {
  test(name, {timeout: 120_000}, async (context) => {
    const profile = await mkdtemp(join(tmpdir(), "hitchless-"));
    const errors = [];
    let browser;
    const restart = async () => {
      await browser?.close();
      browser = await chromium.launchPersistentContext(profile, {
        executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], {encoding: "utf8"}).trim(),
        args: ["--disable-gpu", "--disable-quic", "--disable-background-networking",
               "--disable-component-update", "--disable-sync", "--no-first-run"],
        viewport: {width: 1140, height: 720},
      });
      browser.on("weberror", (thrown) => errors.push(thrown.error()));
      return browser;
    };
    context.after(async () => {
      await browser?.close();
      await rm(profile, {recursive: true});
    });
    await body(await restart(), restart, profile);
    assert.deepEqual(errors, []);
  });
}
