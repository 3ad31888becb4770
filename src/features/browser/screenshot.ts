import { VIEWPORT } from "./profile.ts";
import type { Redact, Tabs } from "./tabs.ts";

/** Models shrink a taller image until it cannot be read. */
const MAX_HEIGHT = 4000;
const MAX_MIB = 3;
const SHOWS_SECRET = "The page shows one of paw's secrets, so no screenshot is taken. browser_read leaves it out.";

/** A JPEG of the current tab. An image cannot be redacted, so a field with a secret is covered, and any other refused. */
export async function capture(tabs: Tabs, redact: Redact, fullPage: boolean): Promise<Uint8Array> {
  const { page } = tabs;
  const before = await tabs.view(redact);
  if (before.showsSecret) throw new Error(SHOWS_SECRET);
  const bytes = await page.screenshot({
    type: "jpeg",
    quality: 75,
    fullPage,
    clip: { x: 0, y: 0, width: VIEWPORT.width, height: fullPage ? MAX_HEIGHT : VIEWPORT.height },
    mask: before.secretFields.map((ref) => page.locator(`aria-ref=${ref}`)),
    maskColor: "#444",
    timeout: 0,
  });
  const after = await tabs.view(redact);
  if (after.showsSecret || String(after.secretFields) !== String(before.secretFields)) throw new Error(SHOWS_SECRET);
  if (bytes.length > MAX_MIB * 1024 * 1024)
    throw new Error(`The screenshot has over ${MAX_MIB} MiB. Leave out full_page.`);
  return bytes;
}
