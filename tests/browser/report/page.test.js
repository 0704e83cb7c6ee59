// The page of `hitchless report`, opened as a file. HITCHLESS names the command.
import assert from "node:assert/strict";
import {execFileSync} from "node:child_process";
import {randomBytes} from "node:crypto";
import {join} from "node:path";
import {pathToFileURL} from "node:url";
import {browserTest} from "../chromium.js";

const pixel = "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55" +
              "0000000a49444154789c636000000002000148afa4710000000049454e44ae426082";

/// Packs a dump, and opens its report. Gives the page, and the addresses that it has asked for.
async function openReport(browser, folder, dump, name = "a.sav") {
  const run = (words, input) => execFileSync(process.env.HITCHLESS, words, {cwd: folder, input});
  run(["pack", "-", name], JSON.stringify({$hitchless: 1, ...dump}));
  run(["report", name, "report.html"]);
  const page = await browser.newPage();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(join(folder, "report.html")).href);
  await page.getByRole("treeitem").first().waitFor();
  return {page, requests};
}

const chosenRow = (page) => page.getByRole("treeitem", {selected: true}).innerText();

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

const village = {
  metadata: {title: "Harvest"},
  thumbnail: pixel,
  root: {values: {
    people: Array.from({length: 30}, (_, n) => n === 17 ? {name: "Mira", "diary:blob": randomBytes(50000).toString("hex")}
                                                        : {name: `Villager ${n}`, "diary:blob": randomBytes(1000).toString("hex")}),
    "fog:blob": "00".repeat(300000),
  }},
  sections: {"#1": {values: {"rocks:blob": randomBytes(20000).toString("hex")}}},
};

browserTest("the treemap's areas are the stored sizes, and the keyboard leads to the largest value", async (browser, _, folder) => {
  const {page} = await openReport(browser, folder, village);
  assert.equal(await page.locator("h1").innerText(), "Harvest");
  assert.equal(await page.getByRole("img").evaluate((image) => image.naturalWidth), 1);
  const area = async (locator) => locator.boundingBox().then((box) => box.width * box.height);
  const share = await area(page.getByRole("button", {name: /^section #1/})) / await area(page.locator("#map"));
  assert.ok(Math.abs(share - 0.2) < 0.01, `${share}`);

  await page.getByRole("radio", {name: "Single values"}).focus();
  await press(page, "Tab", "Tab", "Enter", "Enter", "Enter");
  assert.match(await page.locator("#crumbs").innerText(), /root\W+people\W+17$/);
  assert.match(await chosenRow(page), /17\W*"Mira"/);
  assert.equal(await page.locator("#chosen code").innerText(), "hitchless dump a.sav --path people/17");
  await press(page, "Escape", "ArrowRight");
  assert.match(await page.locator(":focus").getAttribute("aria-label"), /^people\/(?!17)\d+: /);

  await page.getByRole("radio", {name: "Added up by field"}).check();
  assert.match(await page.locator("#map").innerText(), /diary/);
});

browserTest("the tree is searched and walked by keyboard", async (browser, _, folder) => {
  const {page} = await openReport(browser, folder, village);
  await press(page, "/");
  await page.keyboard.type("MIRA");
  assert.equal(await page.getByRole("status").innerText(), "1 found");
  assert.match(await chosenRow(page), /people\/17\/name/);
  await press(page, "Enter", "Enter", "ArrowLeft");
  assert.match(await chosenRow(page), /^17/);
  await press(page, "ArrowLeft", "ArrowDown", "ArrowRight", "ArrowRight");
  assert.match(await chosenRow(page), /"Villager 18"/);
  await press(page, "/");
  await page.keyboard.type("people/2/");
  assert.equal(await page.getByRole("status").innerText(), "2 found");
});

browserTest("a save's text stays text, and the page asks for nothing", async (browser, _, folder) => {
  const markup = `</script><!--<script><img src="x" onerror="document.title='ran'">{{save}}&lt;`;
  const svg = Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" onload="document.title='ran'"/>`);
  const key = markup.replaceAll("/", "%2f");
  const {page, requests} = await openReport(browser, folder, {
    metadata: {title: markup, scene_name: {hex: "ff1b"}},
    game_metadata: {values: {note: markup}},
    thumbnail: svg.toString("hex"),
    root: {values: {[key]: markup, "stray:string": {hex: "c33c"}}},
  }, "<b>it's.sav");
  assert.equal(await page.title(), "<b>it's.sav: Hitchless report");
  assert.equal(await page.locator("h1").innerText(), markup);
  const shown = await page.locator("body").textContent();
  for (const text of [`${key}"${markup}"`, "\\xff\\u001b", '"\\xc3<"', "no picture"]) assert.ok(shown.includes(text), text);
  assert.equal(await page.locator("img, svg, iframe, object").count(), 0);
  assert.equal(await page.locator("script").count(), 2);
  assert.deepEqual(requests, [page.url()]);
});

browserTest("a long list keeps its first and largest, and the page says so", async (browser, _, folder) => {
  const lines = Array.from({length: 160000}, (_, n) => n === 150001 ? `needle ${randomBytes(300).toString("hex")}` : "a");
  const {page} = await openReport(browser, folder, {root: {values: {"lines:string[]": lines}}});
  assert.match(await page.locator("#notes").innerText(), /\d+ elements and keys[^]*ends of texts/);
  await page.getByRole("searchbox").fill("needle");
  assert.equal(await page.getByRole("status").innerText(), "1 found among the values on this page");
  await press(page, "Enter", "Enter", "End", "ArrowUp");
  assert.match(await chosenRow(page), /\d+ more, not on this page/);
  assert.ok(await page.getByRole("treeitem").count() < 50);
});
