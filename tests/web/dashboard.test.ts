import { describe, expect, it } from "vitest";
import { startTelegram } from "../adapters/telegram/rig.ts";
import { Model } from "../support/model.ts";
import { Paw, TOKEN } from "../support/paw.ts";
import { range, until } from "../support/util.ts";
import {
  accessibilityFaults,
  button,
  goTo,
  hasFocus,
  holdBack,
  messageBox,
  PHONE,
  say,
  shows,
  useChromium,
} from "./browser.ts";

const visit = useChromium();

const printedLink = (paw) => until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]);
const card = (page, name) => page.getByRole("region", { name });
const entries = (page) => card(page, "Activity").getByRole("listitem");

async function signedIn(config = {}, options = {}) {
  const model = await Model.start();
  const paw = await Paw.start({ ...model.config, ...config });
  const page = await visit(await printedLink(paw), options);
  await card(page, "Channels").waitFor();
  return { paw, model, page };
}

describe("signing in", () => {
  it("takes the printed link once, clears it from the address and survives a reload", async () => {
    const { paw, page } = await signedIn();
    expect(page.url()).toBe(`${paw.url}/`);
    await page.reload();
    await shows(page, "Healthy");

    const latecomer = await visit(await printedLink(paw));
    await shows(latecomer, "That code is wrong, expired or already used.");
    await shows(latecomer, "paw device pair");

    await page.goto(await printedLink(paw));
    await until("the code to go", () => page.url() === `${paw.url}/`);
    await shows(page, "Healthy");
  });

  it("trades the server token for one of its own, which signing out revokes", async () => {
    const paw = await Paw.start();
    const page = await visit(paw.url);
    await page.getByLabel("server token").fill("wrong");
    await page.keyboard.press("Enter");
    await shows(page, "That is not the server token.");
    await page.getByLabel("server token").fill(` ${TOKEN} `);
    await page.keyboard.press("Enter");
    await shows(page, "No model is connected");

    const token = await page.evaluate(() => JSON.parse(localStorage.getItem("paw:token")));
    expect(token).not.toBe(TOKEN);
    const otherTab = await page.context().newPage();
    await otherTab.goto(paw.url);
    await shows(otherTab, "Healthy");
    await button(page, "Sign out").click();
    await shows(page, "Sign in to paw");
    expect(await page.getByRole("alert").count()).toBe(0);
    await shows(otherTab, "This browser was signed out.");
    const init = { headers: { authorization: `Bearer ${token}` } };
    expect((await paw.http("/api/v1/status", undefined, init)).status).toBe(401);
  });
});

describe("Today", () => {
  it("tells each step of a turn, with people's text as text, and counts what waits", async () => {
    const { paw, model, page } = await signedIn();
    const release = holdBack(model, "Half ", "done.");
    const reply = paw.ask("<img src=x onerror=alert(1)>");
    await shows(entries(page), "<img src=x onerror=alert(1)>");
    await shows(entries(page), "is thinking");
    await shows(page.locator(".stat", { hasText: "Waiting for an answer" }), /^1$/);
    release();
    await reply;
    await shows(entries(page), /Answered in \d/);
    await shows(page.locator(".stat", { hasText: "Waiting for an answer" }), /^0$/);
    expect(await page.locator("main img").count()).toBe(0);
  });

  it("keeps only the latest events of a burst, and holds still when paused", async () => {
    const { paw, page } = await signedIn();
    await Promise.all(range(120).map((n) => paw.ask(`Q${n}`, `chat-${n}`)));
    await paw.ask("the last one");
    await shows(entries(page), "the last one");
    expect(await entries(page).count()).toBeLessThanOrEqual(50);

    await button(page, "Pause").click();
    await entries(page).nth(100).waitFor();
    expect(await entries(page).count()).toBeLessThanOrEqual(200);
    await paw.ask("while paused");
    for (const _ of range(2)) await page.waitForResponse("**/status");
    expect(await page.getByText("while paused").count()).toBe(0);
    await button(page, "Resume").click();
    await shows(entries(page), "while paused");
  });

  it("lets go of its stream in a hidden tab, and catches up without repeats", async () => {
    const { paw, page } = await signedIn();
    const setHidden = (value) =>
      page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, value);
    await paw.ask("seen live");
    await shows(entries(page), "seen live");
    const [socket] = await Promise.all([page.waitForEvent("websocket"), page.reload()]);
    await shows(entries(page), "seen live");
    await Promise.all([socket.waitForEvent("close"), setHidden(true)]);
    await paw.ask("missed");
    await setHidden(false);
    await shows(entries(page), "missed");
    expect(await page.getByText("seen live").count()).toBe(1);
  });

  it.each([
    ["dies", (paw) => paw.kill(), (paw, page) => paw.start().then(() => shows(page, "Some steps before then"))],
    ["freezes", (paw) => paw.daemon.kill("SIGSTOP"), (paw) => paw.daemon.kill("SIGCONT")],
  ])("shows nothing green when paw %s, and recovers by itself", async (_, fail, recover) => {
    const { paw, page } = await signedIn();
    await paw.ask("before");
    await shows(entries(page), "Answered in");
    const greens = () =>
      page.locator(".good").evaluateAll((nodes) => {
        const token = (node, name) => getComputedStyle(node).getPropertyValue(name);
        return nodes.filter((node) => token(node, "--tone") === token(node, "--good")).length;
      });
    expect(await greens()).toBeGreaterThan(2);
    await fail(paw);
    await shows(page, "paw is not answering.");
    expect(await greens()).toBe(0);
    expect(await card(page, "Channels").textContent()).not.toContain("connected");
    await recover(paw, page);
    await shows(page, "Healthy");
    await paw.ask("afterwards");
    await shows(entries(page), "afterwards");
  });
});

describe("the other pages", () => {
  it("streams a chat, which is still there after a reload", async () => {
    const { model, page } = await signedIn();
    const release = holdBack(model, "The first half of this answer, ", "and **the rest**.");
    await goTo(page, "Chat");
    await until("the box to have the focus", () => hasFocus(messageBox(page)));
    await say(page, "a question");
    await shows(page, "The first half");
    release();
    await page.getByRole("log").locator("strong").waitFor();
    expect(await page.getByText("a question").count()).toBe(1);
    await page.reload();
    await shows(page.getByRole("log"), "the rest");
  });

  it("shows the first owner's code until it is used", async () => {
    const telegram = await startTelegram();
    const { page } = await signedIn({ channels: { telegram: telegram.config } });
    telegram.say(1001, await card(page, "Become the owner").locator("code").textContent());
    await card(page, "Become the owner").waitFor({ state: "hidden" });
    await goTo(page, "Access");
    await shows(card(page, "People").getByRole("listitem").filter({ hasText: "telegram:1001" }), "owner");
  });

  it("approves, denies and removes people, but not those in the config", async () => {
    const telegram = await startTelegram();
    const { page } = await signedIn({ owners: ["telegram:1001"], channels: { telegram: telegram.config } });
    for (const stranger of [2002, 3003]) telegram.say(stranger, "let me in");
    await button(page, "Approve telegram:2002").click();
    await button(page, "Deny telegram:3003").click();
    await card(page, "Pairing requests").waitFor({ state: "hidden" });
    telegram.say(2002, "Q1");
    await telegram.shows(2002, /A1\./);

    await goTo(page, "Access");
    await shows(card(page, "People"), "member");
    await shows(card(page, "People"), "denied");
    for (const id of [2002, 3003]) await button(page, `Remove telegram:${id}`).click();
    await until("only the owner to be left", async () => (await page.getByRole("listitem").count()) === 1);
    await shows(card(page, "People"), "set in the config file");
    expect(await card(page, "People").getByRole("button").count()).toBe(0);
  });

  it("offers a reload when a page's code cannot be fetched", async () => {
    const { page } = await signedIn();
    await page.route("**/assets/chat-page-*", (route) => route.abort(), { times: 1 });
    await goTo(page, "Chat");
    await button(page, "Reload").click();
    await messageBox(page).waitFor();
  });

  it.each(["light", "dark"])("has no accessibility fault in pairing or signing in (%s)", async (colorScheme) => {
    const telegram = await startTelegram();
    const { page } = await signedIn({ channels: { telegram: telegram.config } }, { colorScheme });
    telegram.say(2002, "let me in");
    await shows(page, "Approve");
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, "Sign out").click();
    await shows(page, "Sign in to paw");
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  it("fits long words on a phone, and asks no other host for anything", async () => {
    const { paw, page } = await signedIn({}, PHONE);
    await paw.ask("x".repeat(500), "y".repeat(100));
    for (const [name, text] of [
      ["Chat", "Talk to your agent"],
      ["Access", "Nobody is waiting"],
      ["Today", "xxxx"],
    ]) {
      await goTo(page, name);
      await shows(page, text);
      const widths = await page.locator("html, main").evaluateAll((nodes) => nodes.map((node) => node.scrollWidth));
      expect(widths, name).toEqual([PHONE.viewport.width, PHONE.viewport.width]);
    }
    const fetched = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    expect([...new Set(fetched.map((url) => new URL(url).origin))]).toEqual([paw.url]);
  });
});
