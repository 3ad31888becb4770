import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { follow, Guard, readDocument } from "../../../src/features/web/api.ts";
import { readableText } from "../../../src/kit/html.ts";
import { Network } from "../../../src/kit/network.ts";
import { serve } from "../../support/util.ts";

const { signal } = new AbortController();
const read = (html) => readableText(html, "https://a.test/dir/page", signal);

async function served(bytes, type, headers = {}) {
  const { url } = await serve((_, response) =>
    response.writeHead(200, { "content-type": type, ...headers }).end(bytes),
  );
  return readDocument({ url: new URL(url), response: await new Network().request(url) }, signal);
}

it("keeps a page's words, structure and links, and drops what a reader would not see", async () => {
  const html = `<!doctype html><title>Tea &amp; co</title><style>p{}</style><script>if (1<2) "<p>x"</script>
    <nav><a href="/">Home</a><a href="/empty"><svg><text>icon</text></svg></a></nav>
    <h2>Green   <b>tea</b>s</h2><p>See <a href="../a_b?x=1&amp;y=2"> this </a> or <a href="javascript:go()">that</a>.<br>Next
    <p hidden>unseen<p style="display: none">unseen</p><!-- unseen -->
    <ol><li>one<li><p>two</ol><ul><li><img alt="a cup"></ul><pre>a\n  b</pre>
    <table><tr><th>Kind<th>Cost<th>Left<tr><td>Sencha<td><td>3</table>`;
  expect((await read(html)).split("\n\n")).toEqual([
    "Tea & co",
    "## Green teas",
    "See [this](https://a.test/a_b?x=1&y=2) or that.\nNext",
    "1. one",
    "2. two",
    "- (image: a cup)",
    "```\na\n  b\n```",
    "Kind | Cost | Left\nSencha | - | 3",
    "---",
    "[Home](https://a.test/)",
  ]);
});

it("lets other work run while it reads, and gives up on endless nesting", async () => {
  let ran = false;
  setImmediate(() => (ran = true));
  expect(await read("<p>word".repeat(5000))).toHaveLength(5000 * 6 - 2);
  expect(ran).toBe(true);
  expect(await read(`start${"<div>".repeat(500_000)}`)).toMatch(/^start\n\n.*too intricate/);
});

const MISLABELLED = '<?xml version="1.0" encoding="utf-16"?><title>hé</title>';

it.each([
  ["the header", Buffer.from([0x93, 0xfa, 0x96, 0x7b]), 'text/plain; charset="Shift_JIS"', "日本"],
  ["a meta tag", Buffer.from('<meta charset="windows-1251">\xe4\xe0', "latin1"), "text/html", "да"],
  ["a byte order mark", Buffer.from("\uFEFFhé", "utf16le"), "text/plain; charset=utf-8", "hé"],
  ["its bytes, not a false claim of UTF-16", Buffer.from(MISLABELLED), "text/xml", MISLABELLED],
  ["its looks", Buffer.from("caf\xe9 \x80 5", "latin1"), "text/plain; charset=nonsense", "café € 5"],
])("takes the charset from %s", async (_, bytes, type, text) => {
  expect(await served(bytes, type)).toBe(text);
});

it("decompresses, up to its limit", async () => {
  for (const [name, compress] of Object.entries({ gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync })) {
    expect(await served(compress('{"a":"<b>"}'), "application/json", { "content-encoding": name })).toBe('{"a":"<b>"}');
  }
  const text = await served(gzipSync(Buffer.alloc(20 << 20, "a")), "text/plain", { "content-encoding": "gzip" });
  expect(text.slice(5 << 20)).toBe("\n\n[Only the first 5 MiB were read.]");
});

it("lets go of a body that never ends when its time is up", async () => {
  const { url } = await serve((_, response) => response.writeHead(200).write("more to come"));
  const guard = new Guard({ allow_private: ["127.0.0.1"], allow_domains: [], deny_domains: [] });
  const deadline = new AbortController();
  const arrival = await follow(guard, { url, method: "GET", headers: {} }, { listedPrivate: true }, deadline.signal);
  const reading = readDocument(arrival, deadline.signal);
  deadline.abort();
  await expect(reading).rejects.toThrow();
  expect(arrival.response.body.socket.destroyed).toBe(true);
});

it("names what is not text in place of showing it", async () => {
  expect(await served("%PDF", "application/pdf")).toBe("[This is application/pdf, which is not text.]");
  expect(await served(Buffer.from([1, 0, 2]), "application/octet-stream")).toContain("not text");
});
