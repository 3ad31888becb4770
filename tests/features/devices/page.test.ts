import jsQR from "jsqr";
import { expect, it } from "vitest";
import { Paw } from "../../support/paw.ts";
import { accessibilityFaults, button, PHONE, shows, useChromium } from "../../web/browser.ts";
import { invite } from "./rig.ts";

const visit = useChromium();

/** What a camera would read from the screen. */
async function scan(page, element) {
  const picture = [...(await element.screenshot())];
  const { pixels, width, height } = await page.evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
    const { width, height } = image;
    const canvas = new OffscreenCanvas(width, height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return { pixels: canvas.getImageData(0, 0, width, height).data.join(), width, height };
  }, picture);
  return jsQR(Uint8ClampedArray.from(pixels.split(",")), width, height, { inversionAttempts: "dontInvert" }).data;
}

it("shows a code and its QR, sees the phone arrive, and signs it out", async () => {
  const paw = await Paw.start({ server: { public_url: "https://paw.example" } });
  const desk = await visit(`${paw.url}/#code=${(await invite(paw)).code}`, { colorScheme: "dark" });
  await desk.getByRole("link", { name: "Devices" }).click();
  await shows(desk.locator(".row", { hasText: "Chrome on Linux" }), "this device");
  await desk.getByLabel("Name").fill("<b>Phone</b>");
  await button(desk, "Show a code").click();
  const code = await desk.locator(".pairing-code").textContent();
  expect(await scan(desk, desk.getByRole("img", { name: "QR code" }))).toBe(`https://paw.example/#code=${code}`);
  expect(await accessibilityFaults(desk)).toEqual([]);

  const phone = await visit(`${paw.url}/#/devices`, PHONE);
  await phone.getByLabel("Code or link").fill(code.toLowerCase());
  expect(await accessibilityFaults(phone)).toEqual([]);
  await button(phone, "Sign in").click();
  await shows(phone.locator(".row", { hasText: "<b>Phone</b>" }), "this device");
  await shows(desk, "<b>Phone</b> is paired.");
  expect(await desk.getByRole("dialog").count()).toBe(0);
  expect(await accessibilityFaults(phone)).toEqual([]);

  desk.once("dialog", (question) => question.accept());
  await button(desk, "Revoke <b>Phone</b>").click();
  await shows(phone, "This browser was signed out.");
});
