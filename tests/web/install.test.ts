import { chromium } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { Paw } from "../support/paw.ts";
import { needProgram } from "../support/programs.ts";
import { scratch, until } from "../support/util.ts";
import { QUIET, shows } from "./browser.ts";

const executablePath = needProgram("chromium");

/** Chromium installs nothing from a private window, so this profile is on disk. */
async function launch(...args) {
  const context = await chromium.launchPersistentContext(scratch(), { executablePath, args: [...QUIET, ...args] });
  onTestFinished(() => context.close());
  return context.pages()[0];
}

it("is installable before signing in, with icons of the sizes that it states, and needs no worker in a tab", async () => {
  const paw = await Paw.start();
  const page = await launch();
  const devtools = await page.context().newCDPSession(page);
  const obstacles = async () => (await devtools.send("Page.getInstallabilityErrors")).installabilityErrors;
  await page.goto(`${paw.url}/healthz`);
  expect(await obstacles()).not.toEqual([]);
  await page.goto(paw.url);
  expect(await obstacles()).toEqual([]);

  const { errors, data } = await devtools.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  const apple = { src: await page.locator("[rel=apple-touch-icon]").getAttribute("href"), sizes: "180x180" };
  for (const { src, sizes, purpose } of [...JSON.parse(data).icons, { ...apple, purpose: "maskable" }]) {
    const drawn = await page.evaluate(async (src) => {
      const image = await createImageBitmap(await (await fetch(src)).blob());
      const canvas = new OffscreenCanvas(1, 1).getContext("2d");
      canvas.drawImage(image, 0, 0);
      return { sizes: `${image.width}x${image.height}`, fillsCorner: canvas.getImageData(0, 0, 1, 1).data[3] === 255 };
    }, src);
    expect(drawn, src).toEqual({ sizes, fillsCorner: purpose === "maskable" });
  }
  expect(await page.evaluate(() => navigator.serviceWorker.getRegistrations())).toEqual([]);
});

it("says in its own window that paw is down, comes back by itself, and caches nothing", async () => {
  const paw = await Paw.start();
  const page = await launch();
  // A headless Chromium has no app windows.
  await page.addInitScript(() => {
    const real = matchMedia.bind(window);
    window.matchMedia = (query) => real(query.replace("standalone", "browser"));
  });
  await page.goto(await until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]));
  await shows(page, "Healthy");
  await page.evaluate(() => navigator.serviceWorker.ready);

  await paw.stop();
  await page.reload();
  await shows(page, "paw cannot be reached");
  await paw.start();
  await shows(page, "Healthy");
  expect(await page.evaluate(() => caches.keys())).toEqual([]);
});
