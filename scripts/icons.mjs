// Draws the installed app's icons from icon.svg. After changing that, run: node scripts/icons.mjs /path/to/chromium
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

const web = new URL("../src/web/", import.meta.url);
const rounded = readFileSync(new URL("dashboard/icon.svg", web), "utf8");

/** For launchers that cut their own shape: the colour fills the square, and the paw keeps clear of its edge. */
const fullBleed = (margin) =>
  rounded
    .replace(/viewBox="[^"]+"/, `viewBox="${-margin} ${-margin} ${32 + 2 * margin} ${32 + 2 * margin}"`)
    .replace(/<rect [^>]*(fill="[^"]+")/, '<rect x="-32" y="-32" width="96" height="96" $1');

const ICONS = [
  ["icon-192", 192, rounded],
  ["icon-512", 512, rounded],
  ["icon-maskable", 512, fullBleed(4)],
  ["icon-apple", 180, fullBleed(1)],
];

const browser = await chromium.launch({ executablePath: process.argv[2] });
for (const [name, size, svg] of ICONS) {
  const page = await browser.newPage({ viewport: { width: size, height: size } });
  await page.setContent(`<body style="margin: 0; display: grid">${svg}`);
  await page.screenshot({ path: new URL(`app/${name}.png`, web).pathname, omitBackground: true });
}
await browser.close();
