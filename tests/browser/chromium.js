// Gives each test a fresh profile of headless Chromium.
import assert from "node:assert/strict";
import {execFileSync} from "node:child_process";
import {mkdtemp, rm} from "node:fs/promises";
import {tmpdir} from "node:os";
import {join} from "node:path";
import {test} from "node:test";
import {chromium} from "playwright-core";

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
