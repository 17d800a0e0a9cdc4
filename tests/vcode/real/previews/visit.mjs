// Opens two previews of Vite apps in one Chromium, edits the first app, and prints what the pages show.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";

const [modules, executablePath, first, second] = process.argv.slice(2);
const { chromium } = createRequire(modules)("playwright-core");
const args = ["--disable-gpu", "--disable-quic"];
const browser = await chromium.launch({ executablePath, args });
const context = await browser.newContext();

async function open(url) {
  const page = await context.newPage();
  const connected = page.waitForEvent("console", (line) => line.text() === "[vite] connected.");
  page.on("websocket", (socket) => console.log(`socket ${new URL(socket.url()).host}`));
  await page.goto(url);
  await connected;
  console.log(`shows ${await page.textContent("h1:not(:empty)")}`);
  return page;
}

const page = await open(first);
if (second) {
  const other = await open(second);
  const url = page.url();
  const [response] = await Promise.all([
    other.waitForResponse(url),
    other.evaluate((url) => void (location = url), url),
  ]);
  console.log(`from the other: ${response.status()}`);
}
await page.evaluate(() => (window.mark = "in place"));
writeFileSync("one/word.js", "export default 'edited'");
await page.waitForSelector("h1:text('edited')");
console.log(`updated ${await page.evaluate(() => window.mark)}`);
console.log(`cookies [${await page.evaluate(() => document.cookie)}]`);
await browser.close();
