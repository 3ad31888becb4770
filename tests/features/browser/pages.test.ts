// Real Chromium on pages served here. The resolver knows only loopback, so nothing can leave the machine.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { WebSocketServer } from "ws";
import { SILENT } from "../../../src/contracts/log.ts";
import { Actions } from "../../../src/features/browser/actions.ts";
import { Browser } from "../../../src/features/browser/browser.ts";
import { Gate } from "../../../src/features/browser/gate.ts";
import { render } from "../../../src/features/browser/view.ts";
import { Guard } from "../../../src/features/web/api.ts";
import { needProgram } from "../../support/programs.ts";
import { range, scratch, until } from "../../support/util.ts";
import { html, refOf, startSite } from "./site.ts";

needProgram("chromium");
vi.setConfig({ testTimeout: 90_000 });

const [site, inner] = [await startSite(), await startSite()];
const SITE = `http://site.test:${site.port}`;
const network = { allow_private: [`127.0.0.1:${site.port}`], allow_domains: [], deny_domains: ["ads.test"] };
const asked = [];
const addresses = {};
const guard = new Guard(network, async (name) => {
  asked.push(name);
  if (!name.endsWith(".test") && name !== "localhost") throw new Error("ENOTFOUND");
  return [{ address: addresses[name]?.() ?? "127.0.0.1", family: 4 }];
});
const home = scratch(afterAll);

function start({ max_tabs = 8, callMs = undefined, rules = guard } = {}) {
  const host = { home, log: SILENT, redact: (text) => text };
  const browser = new Browser({ network, max_tabs, idle_seconds: 600 }, host, rules, callMs);
  const actions = new Actions(host, browser);
  const as = (conversation = "one", role = "owner") => {
    const turn = { agent: "default", conversation, caller: { id: role, role }, message: { direct: true } };
    const run = async (action, input = {}) => actions[action](input, { turn, signal: new AbortController().signal });
    return async (action, input) =>
      (await run(action, input).catch((error) => ({ text: `Error: ${error.message}` }))).text;
  };
  return { browser, as };
}

const { browser, as } = start();
const call = as();
const show = (page) => {
  site.pages["/"] = page;
  return call("open", { url: SITE });
};
beforeAll(() => async () => {
  await browser.close();
  await Promise.all([site.close(), inner.close()]);
});

it("shows a page as compact text, with a reference for each control", async () => {
  site.pages["/frame"] = "<button>Inside</button>";
  const text = await show(`<title>Shop</title><h1>Tea</h1><p>Some <b>fine</b> leaves, <a href="a?b=1">more</a>.</p>
    <p hidden>unseen</p><p><a href=/pic><img alt=Pot></a></p><input aria-label=Amount value=2><input type=checkbox checked aria-label=Gift>
    <ul><li>green<li>black</ul><table><tr><th>Kind<th>Price<tr><td>Sencha<td>4</table><iframe src=/frame></iframe>
    <script>document.body.append("built by script")</script>`);
  expect(text.replace(/\[\w*e\d+ /g, "[REF ").split("\n")).toEqual([
    `Tab 1: ${SITE}/`,
    "Shop",
    "",
    "# Tea",
    `Some fine leaves, [REF link "more" ${SITE}/a?b=1] .`,
    `[REF link "(image: Pot)" ${SITE}/pic]`,
    '[REF textbox "Amount" = "2"] [REF checkbox "Gift" checked]',
    "- green",
    "- black",
    "Kind | Price",
    "Sencha | 4",
    '[REF button "Inside"]',
    "built by script",
  ]);
});

it("reads a long page in parts that add up", async () => {
  const first = await show(
    range(2000)
      .map((n) => `<p>line ${n}.</p>`)
      .join(""),
  );
  const second = await call("read", { offset: Number(first.match(/with offset (\d+)/)[1]) });
  expect((first + second).match(/line \d+\./g)).toEqual(range(2000).map((n) => `line ${n}.`));
});

it("cuts the text of a vast page", () => {
  const tree = range(3).map(() => ({ role: "paragraph", text: "x".repeat(200_000) }));
  expect(render(tree, SITE, (text) => text).text).toHaveLength(500_000);
});

it("types, chooses, accepts a dialog, and waits for the page that a click leads to", async () => {
  site.pages["/order"] = (response, _, body) => setTimeout(() => html(response, `Ordered ${body}`), 800);
  const text =
    await show(`<form method=post action=/order onsubmit="return confirm('Sure?')"><input name=n aria-label=Name>
    <select name=s aria-label=Size><option value=s>Small<option value=l>Large</select><button>Buy</button></form>`);
  await call("type", { ref: refOf(text, "Name"), text: "Zoë" });
  await call("type", { ref: refOf(text, "Size"), text: "Large" });
  const after = await call("click", { ref: refOf(text, "Buy") });
  expect(after).toContain("A dialog was accepted: Sure?");
  expect(after).toContain("Ordered n=Zo%C3%AB&s=l");
  expect(await call("click", { ref: refOf(text, "Buy") })).toMatch(/not on the page, or has changed/);
  expect(site.hits("/order")).toHaveLength(1);
});

it("lets no kind of request reach an address that the guard refuses", async () => {
  const sockets = new WebSocketServer({ server: site.server });
  sockets.on("connection", (socket) => socket.send("hello"));
  site.pages["/away"] = (response) => response.writeHead(302, { location: inner.url }).end();
  const script = (text) => (response) => response.writeHead(200, { "content-type": "text/javascript" }).end(text);
  site.pages["/worker.js"] = script(`fetch("${inner.url}", {mode: "no-cors"}).catch(() => fetch("/refused?worker"))`);
  const targets = ["127.0.0.1", "localhost", "inner.test", "2130706433"].map((host) => `${host}:${inner.port}`);
  site.pages["/all"] = `<body>${targets
    .map(
      (at) => `<link rel=preconnect href="http://${at}"><img src="http://${at}/i">
    <iframe src="http://${at}/f"></iframe><script src="https://${at}/s"></script>`,
    )
    .join("")}
    <img src=/away><img src="http://ads.test:${site.port}/ad"><button onclick="window.open('${inner.url}')">Pop</button><script>
    const refused = (what) => () => fetch("/refused?" + what);
    navigator.sendBeacon("${inner.url}", "x");
    fetch("${inner.url}", {mode: "no-cors"}).catch(refused("fetch"));
    new WebSocket("ws://127.0.0.1:${inner.port}").onerror = refused("socket");
    new WebSocket("ws://site.test:${site.port}").onmessage = () => fetch("/socket-works");
    new Worker("/worker.js"); new SharedWorker("/worker.js"); navigator.serviceWorker.register("/worker.js");
    </script>`;
  // Loopback is a secure context, which a service worker needs.
  const text = await call("open", { url: `${site.url}/all` });
  expect(text).toContain(`Not loaded: 127.0.0.1:${inner.port} is a private or reserved address`);
  await until("all five refusals", () => site.hits("/refused").length === 5 && site.hits("/socket-works").length);
  expect(await call("click", { ref: refOf(text, "Pop") })).toContain("could not be loaded");
  expect(await call("open", { url: `${SITE}/away` })).toMatch(/did not open.*private or reserved/s);
  expect(inner.connections).toBe(0);
  expect(site.hits("/ad")).toEqual([]);
});

it("checks a name again for each connection, so that it cannot be rebound", async () => {
  let reached = 0;
  const neighbour = createServer().on("connection", () => reached++);
  await once(neighbour.listen(site.port, "127.0.0.2"), "listening");
  onTestFinished(() => void neighbour.close());
  site.pages["/rebind"] = (response) => {
    addresses["rebind.test"] = () => "127.0.0.2";
    html(response, "first visit");
  };
  const url = `http://rebind.test:${site.port}/rebind`;
  expect(await call("open", { url })).toContain("first visit");
  site.server.closeAllConnections();
  expect(await call("open", { url })).toContain("private or reserved");
  expect(reached).toBe(0);
});

it("sends no UDP for WebRTC or WebTransport", async () => {
  const udp = createSocket("udp4");
  let packets = 0;
  await once(udp.on("message", () => packets++).bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void udp.close());
  const at = `127.0.0.1:${udp.address().port}`;
  site.pages["/udp"] = `<script>
    const peer = new RTCPeerConnection({iceServers: [{urls: "stun:${at}"}]});
    peer.onicecandidate = ({candidate}) => fetch(candidate ? "/candidate" : "/over");
    peer.createDataChannel("x"); peer.setLocalDescription();
    new WebTransport("https://${at}").ready.catch(() => fetch("/over"));</script>`;
  await call("open", { url: `${site.url}/udp` });
  await until("both to give up", () => packets > 0 || site.hits("/over").length === 2);
  expect([packets, site.hits("/candidate")]).toEqual([0, []]);
});

it("opens no file: or chrome: page, and saves no download", async () => {
  const file = `file://${join(home, "browser/default.json")}`;
  for (const url of [file, "chrome://version", `view-source:${SITE}`, "javascript:1", "data:text/html,x"]) {
    expect(await call("open", { url })).toContain("Only http and https");
  }
  site.pages["/zip"] = (response) => response.writeHead(200, { "content-disposition": "attachment" }).end("bytes");
  const text = await show(`<a href="${file}">File</a><iframe src="${file}"></iframe><a href=/zip>Zip</a>`);
  expect(await call("click", { ref: refOf(text, "File") })).not.toContain("cookies");
  expect(await call("click", { ref: refOf(await call("open", { url: SITE }), "Zip") })).toContain(
    "download was refused",
  );
});

it("keeps four tabs for a conversation, and shows them to no other", async () => {
  const other = as("two");
  expect(await other("read")).toContain("No page is open");
  let text = "";
  for (const n of range(5)) text = await other("open", { url: `${SITE}/?n=${n}`, new_tab: true });
  expect(text.match(/Tab \d+/g)).toEqual(["Tab 5", "Tab 4", "Tab 3", "Tab 2"]);
  expect(await other("read", { tab: 3 })).toMatch(/^Tab 3: .*n=2/);
  expect(await call("read")).not.toContain("?n=");
});

it("gives a member neither private addresses nor an owner's place", async () => {
  const { browser, as } = start({ max_tabs: 1 });
  onTestFinished(() => browser.close());
  const before = site.connections;
  expect(await as("theirs", "member")("open", { url: SITE })).toContain("Only the public web is open");
  expect(site.connections).toBe(before);
  expect(await as("mine")("open", { url: SITE })).toContain("Zip");
  expect(await as("theirs", "member")("open", { url: SITE })).toContain("tabs are in use");
});

it("shares an agent's cookies among its owners' conversations, and with no member", async () => {
  // Members reach only the public web, for which this site stands in.
  const rules = Object.assign(Object.create(guard), {
    check() {},
    connect: (url, _reach, signal) => guard.connect(url, { listedPrivate: true }, signal),
  });
  const { browser, as } = start({ rules });
  onTestFinished(() => browser.close());
  site.pages["/who"] = (response, { headers }) => html(response, `as ${headers.cookie}`, 200, { "set-cookie": "id=1" });
  const who = { url: `${SITE}/who` };
  await as("mine")("open", who);
  expect(await as("mine too")("open", who)).toContain("as id=1");
  expect(await as("mine", "member")("open", who)).toContain("as undefined");
});

it("closes a tab that hangs, and goes on", async () => {
  const { browser, as } = start({ callMs: 8000 });
  onTestFinished(() => browser.close());
  site.pages["/hang"] = "<script>for (;;);</script>";
  expect(await as()("open", { url: `${SITE}/hang` })).toContain("The tab was closed: no answer within 8 s");
  expect(await as()("open", { url: SITE })).toContain("Zip");
});

it("looks up no name that a page did not ask for", () => {
  expect(asked).toContain("site.test");
  expect(asked.filter((name) => !name.endsWith(".test") && name !== "localhost")).toEqual([]);
});

it("cuts a transfer that passes its allowance, until the next call", async () => {
  const gate = new Gate(guard, { listedPrivate: true }, 1);
  onTestFinished(() => gate.close());
  site.pages["/big"] = "x".repeat(8 << 20);
  const client = connect(Number(new URL(await gate.open()).port), "127.0.0.1").on("error", () => {});
  client.write(Buffer.from([5, 1, 0, 5, 1, 0, 3, 9, ...Buffer.from("site.test"), site.port >> 8, site.port & 255]));
  client.write("GET /big HTTP/1.1\r\nhost: site.test\r\n\r\n");
  await new Promise((done) => client.resume().once("close", done));
  expect(client.bytesRead).toBeGreaterThan(1 << 19);
  expect(client.bytesRead).toBeLessThan(2 << 20);
  expect(gate.faultAt(SITE)).toContain("1 MiB");
  gate.renew();
  expect(gate.faultAt(SITE)).toBeUndefined();
});
