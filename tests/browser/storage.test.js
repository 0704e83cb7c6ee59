// A store on IndexedDB.
import assert from "node:assert/strict";
import {readdir, rm, stat} from "node:fs/promises";
import {join} from "node:path";
import {browserTest, origin} from "./browser.js";

const run = (page, ...request) => page.evaluate((values) => (call(...values), finished()), request);
const save = (page, slot, text, noise = 0) => run(page, "save", slot, text, noise);

async function visit(browser, prepare = () => {}) {
  const page = await browser.newPage();
  await page.addInitScript(prepare);
  await page.goto(`${origin}/driver.html`);
  await page.evaluate(() => loaded);
  return page;
}

async function openTab(browser, prepare) {
  const page = await visit(browser, prepare);
  assert.equal(await run(page, "open_store"), "ok");
  return page;
}

browserTest("saves, backups, renames and removals outlive the browser", async (browser, restart) => {
  let page = await openTab(browser);
  assert.equal(await save(page, "Zoë 世界", "first", 3_000_000), "ok");
  assert.equal(await save(page, "Zoë 世界", "second"), "ok");
  assert.equal(await save(page, "old name", "renamed"), "ok");
  assert.equal(await run(page, "rename_slot", "old name", "new name"), "ok");
  assert.equal(await save(page, "gone", "removed"), "ok");
  assert.equal(await run(page, "remove_slot", "gone"), "ok");

  page = await openTab(await restart());
  assert.equal(await run(page, "list"), "new name;Zoë 世界;");
  assert.equal(await run(page, "load", "Zoë 世界"), "second");
  assert.equal(await run(page, "load_backup", "Zoë 世界"), "first");
  assert.equal(await run(page, "load", "new name"), "renamed");
  assert.match(await run(page, "load", "gone"), /^not_found: /);
  const records = await page.evaluate(() => new Promise((resolve) => {
    indexedDB.open("hitchless:test").onsuccess = ({target: {result}}) => {
      result.transaction("files").objectStore("files").count().onsuccess = ({target}) => resolve(target.result);
    };
  }));
  assert.equal(records, 4, "the index and three files, and nothing left over");
});

browserTest("a save is not ready, and wait() would block, until its strict commit", async (browser) => {
  const page = await openTab(browser);
  const events = await page.evaluate(async () => {
    const seen = [];
    const begin = IDBDatabase.prototype.transaction;
    IDBDatabase.prototype.transaction = function(...values) {
      const transaction = begin.apply(this, values);
      // Keeps it open well after the store's own requests have succeeded.
      let polls = 200;
      const hold = () => {
        if (call("ready")) seen.push("ready too early");
        if (--polls > 0) transaction.objectStore("files").count().onsuccess = hold;
      };
      transaction.objectStore("files").count().onsuccess = hold;
      transaction.addEventListener("complete", () => seen.push(`${transaction.durability} commit`));
      return transaction;
    };
    call("save", "slot", "text", 0);
    seen.push(call("outcome").split(":")[0]);
    seen.push(await finished());
    return seen;
  });
  assert.deepEqual(events, ["would_block", "strict commit", "ok"]);
});

browserTest("a full quota is reported, and the old save and its backup survive", async (browser) => {
  const page = await visit(browser);
  const devtools = await browser.newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", {origin, quotaSize: 1_000_000});
  assert.equal(await run(page, "open_store"), "ok");
  assert.equal(await save(page, "slot", "older"), "ok");
  assert.equal(await save(page, "slot", "old"), "ok");
  assert.match(await save(page, "slot", "huge", 4_000_000), /^storage_full: .*'slot\.sav'.*quota/);
  for (const tab of [page, await openTab(browser)]) {
    assert.equal(await run(tab, "load", "slot"), "old");
    assert.equal(await run(tab, "load_backup", "slot"), "older");
  }
  assert.equal(await save(page, "slot", "small"), "ok");
});

browserTest("two tabs see each other's saves, and number their quick saves apart", async (browser) => {
  const [first, second] = [await openTab(browser), await openTab(browser)];
  assert.equal(await save(first, "", "from the first"), "ok");
  while (await run(second, "list") === "");
  assert.equal(await save(second, "", "from the second"), "ok");
  const third = await openTab(browser);
  // The second tab loaded nothing, so its save is another line's and has a mark.
  const [latest, earlier] = (await run(third, "list")).split(";");
  assert.match(latest, /^quick-000002-[0-9a-f]{6}$/);
  assert.equal(earlier, "quick-000001");
  assert.equal(await run(third, "load", earlier), "from the first");
  assert.equal(await run(third, "load", latest), "from the second");
});

browserTest("a tab that has not heard of another's save fails instead of overwriting it", async (browser) => {
  const first = await openTab(browser, () => { BroadcastChannel.prototype.postMessage = () => {}; });
  const second = await openTab(browser);
  assert.equal(await save(first, "slot", "from the first"), "ok");
  assert.match(await save(second, "slot", "from the second"), /^io: .*outside this tab/);
  assert.equal(await run(second, "load", "slot"), "from the first");
  assert.equal(await save(second, "slot", "from the second"), "ok");
  assert.equal(await run(await openTab(browser), "load_backup", "slot"), "from the first");
});

browserTest("a tab that has not heard of a save to another slot keeps it", async (browser) => {
  const first = await openTab(browser, () => { BroadcastChannel.prototype.postMessage = () => {}; });
  const second = await openTab(browser);
  assert.equal(await save(first, "one", "from the first"), "ok");
  assert.equal(await save(second, "two", "from the second"), "ok");
  assert.equal(await run(await openTab(browser), "load", "one"), "from the first");
});

browserTest("a record whose file the browser has lost costs only that save", async (browser, restart, profile) => {
  let page = await openTab(browser);
  assert.equal(await save(page, "other", "unharmed"), "ok");
  assert.equal(await save(page, "slot", "older"), "ok");
  assert.equal(await save(page, "slot", "lost", 3_000_000), "ok");
  await browser.close();
  const large = [];
  const visitFolder = async (folder) => {
    for (const entry of await readdir(folder, {withFileTypes: true})) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) await visitFolder(path);
      else if ((await stat(path)).size >= 3_000_000) large.push(path);
    }
  };
  await visitFolder(join(profile, "Default", "IndexedDB"));
  assert.equal(large.length, 1, "the large record has a file of its own");
  await rm(large[0]);

  page = await openTab(await restart());
  assert.match(await run(page, "load", "slot"), /^io: .*'slot\.sav'.*cannot read/);
  assert.equal(await run(page, "load_or_backup", "slot"), "older");
  assert.equal(await run(page, "load", "other"), "unharmed");
  assert.equal(await save(page, "slot", "new"), "ok");
  assert.equal(await run(page, "load", "slot"), "new");
  assert.equal(await run(page, "load_backup", "slot"), "older");
});

browserTest("saving goes on after the browser drops the connection", async (browser) => {
  const page = await openTab(browser, () => {
    const begin = IDBDatabase.prototype.transaction;
    IDBDatabase.prototype.transaction = function(...values) {
      window.connection = this;
      return begin.apply(this, values);
    };
  });
  await page.evaluate(() => connection.close());
  assert.equal(await save(page, "slot", "kept"), "ok");
  assert.equal(await run(await openTab(browser), "load", "slot"), "kept");
});

browserTest("saving goes on after the player clears the site's data", async (browser) => {
  const page = await openTab(browser);
  assert.equal(await save(page, "slot", "cleared"), "ok");
  const devtools = await browser.newCDPSession(page);
  await devtools.send("Storage.clearDataForOrigin", {origin, storageTypes: "indexeddb"});
  assert.match(await save(page, "slot", "told"), /^io: /);
  assert.equal(await save(page, "slot", "kept"), "ok");
  assert.equal(await run(await openTab(browser), "load", "slot"), "kept");
});

browserTest("a store that is destroyed finishes what was queued", async (browser) => {
  const page = await openTab(browser);
  const other = await openTab(browser);
  await page.evaluate(() => {
    for (const slot of ["one", "two", "three"]) call("save", slot, "last words", 0);
    call("close_store");
  });
  while (await run(other, "list") !== "three;two;one;");
  assert.equal(await run(other, "load", "three"), "last words");
});

browserTest("a new store comes after the stores that are still finishing", async (browser) => {
  const page = await openTab(browser);
  const outcome = await page.evaluate(() => {
    for (const store of ["first", "second", "third"]) {
      if (store !== "first") call("open_store");
      call("save", store, "kept", 0);
      call("save", "slot", `from the ${store}`, 0);
    }
    return finished();
  });
  assert.equal(outcome, "ok");
  assert.equal(await run(page, "list"), "slot;third;second;first;");
  assert.equal(await run(page, "load", "slot"), "from the third");
  assert.equal(await run(page, "load_backup", "slot"), "from the second");
});

// Counts the bytes that come into the page from the database, and the reads that hold it up.
function countReads() {
  Object.assign(window, {bytesRead: 0, blockingReads: 0});
  const sizeOf = (value) => value?.byteLength ??
      (value?.constructor === Object ? Object.values(value).reduce((sum, each) => sum + sizeOf(each), 0) : 0);
  const {get} = IDBObjectStore.prototype, {arrayBuffer} = Blob.prototype, {send} = XMLHttpRequest.prototype;
  IDBObjectStore.prototype.get = function(key) {
    const request = get.call(this, key);
    request.addEventListener("success", () => { bytesRead += sizeOf(request.result); });
    return request;
  };
  Blob.prototype.arrayBuffer = function() {
    bytesRead += this.size;
    return arrayBuffer.call(this);
  };
  XMLHttpRequest.prototype.send = function() {
    ++blockingReads;
    return send.call(this);
  };
}

browserTest("opening, listing and peeking read little, and never hold up the page", async (browser, restart) => {
  let page = await openTab(browser);
  assert.equal(await run(page, "save_sections", "first", 200, 20_000), "ok");
  assert.equal(await run(page, "save_sections", "second", 5, 20_000), "ok");
  assert.equal(await save(page, "slot", "large", 3_000_000), "ok");

  page = await openTab(await restart(), countReads);
  assert.equal(await run(page, "list"), "slot;world;");
  assert.ok(await page.evaluate(() => bytesRead) < 50_000);
  await run(page, "load", "world");
  assert.equal(await run(page, "load_section", 150), "first");
  assert.ok(await page.evaluate(() => bytesRead) < 200_000);
  assert.equal(await run(page, "load_section", 4), "second");
  assert.equal(await run(page, "save_sections", "third", 150, 20_000), "ok");
  assert.equal(await save(page, "slot", "larger", 3_100_000), "ok");
  assert.equal(await run(page, "load_backup", "slot"), "large");
  assert.equal(await page.evaluate(() => blockingReads), 0);
});

browserTest("the blocking loads wait for the browser, or say that the page forbids it", async (browser) => {
  const page = await openTab(browser);
  assert.equal(await run(page, "save_sections", "section", 50, 20_000), "ok");
  assert.equal(await run(page, "load_section_now", 7), "section");
  assert.equal(await save(page, "slot", "older"), "ok");
  assert.equal(await save(page, "slot", "large", 3_000_000), "ok");
  assert.equal(await run(await openTab(browser), "load_now", "slot"), "large");

  await page.evaluate(() => document.head.append(Object.assign(document.createElement("meta"),
      {httpEquiv: "Content-Security-Policy", content: "connect-src 'self'"})));
  assert.match(await run(page, "load_now", "slot"), /^would_block: .*_async/);
  assert.equal(await run(page, "load_or_backup", "slot"), "large");
});

browserTest("a tab goes on reading the packs that another has deleted", async (browser) => {
  const writer = await openTab(browser);
  assert.equal(await run(writer, "save_sections", "first", 50, 20_000), "ok");
  const reader = await openTab(browser);
  await run(reader, "load", "world");
  const packs = () => writer.evaluate(() => new Promise((resolve) => {
    indexedDB.open("hitchless:test").onsuccess = ({target: {result}}) => {
      result.transaction("files").objectStore("files").get("index").onsuccess = ({target}) =>
        resolve(target.result[1].map(([name]) => name.split(".")[0]).filter((name) => name !== "world"));
    };
  }));
  const [pack] = await packs();
  for (let round = 0; (await packs()).includes(pack); ++round) {
    assert.equal(await run(writer, "save_sections", `round ${round}`, 50, 20_000), "ok");
  }
  assert.equal(await run(reader, "load_section", 30), "first");
});

browserTest("a browser that refuses blobs stores the bytes, as the first release did", async (browser) => {
  const page = await openTab(browser, () => {
    const {put} = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function(value, key) {
      if (value.blob) throw new DOMException("no blobs", "DataCloneError");
      return put.call(this, value, key);
    };
  });
  assert.equal(await save(page, "slot", "large", 3_000_000), "ok");
  const other = await openTab(browser, countReads);
  assert.equal(await run(other, "load_now", "slot"), "large");
  assert.equal(await other.evaluate(() => blockingReads), 0);
});

browserTest("without IndexedDB, opening and saving fail", async (browser) => {
  const page = await visit(browser, () => { delete window.indexedDB; });
  assert.match(await run(page, "open_store"), /^io: .*IndexedDB database 'test'/);
  assert.match(await save(page, "slot", "text"), /^io: /);
});
