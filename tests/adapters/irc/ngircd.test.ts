import { describe, expect, it, onTestFinished } from "vitest";
import { startProxy } from "../../support/proxy.ts";
import { count, until } from "../../support/util.ts";
import { probeChannel } from "../probe.ts";
import { withChannel } from "../rig.ts";
import { noNgircd, startNgircd } from "./ngircd.ts";

async function start(options = {}) {
  const server = await startNgircd(options);
  onTestFinished(server.close);
  return { ...server, ann: await server.person("ann", "#room") };
}

async function ask(person, line) {
  person.send(line);
  await until("the answer", () => person.heard().includes("A1."));
}

describe.skipIf(noNgircd)("ngircd", () => {
  it("relays a long answer uncut, and takes none of it as a command", async () => {
    const { config, ann } = await start();
    const { model, connect } = await withChannel("irc", config);
    model.respond = () => ({ text: `${"é".repeat(600)}\rPART #room\n\x01DCC SEND x\x01\0\nEND` });
    await connect();
    ann.send("PRIVMSG #room :paw, go");
    await until("the end", () => ann.heard().includes("END"));
    expect(count(ann.heard().join(""), "é")).toBe(600);
    expect(ann.heard().slice(-3)).toEqual(["PART #room", "DCC SEND x", "END"]);
    expect(ann.lines.filter((line) => Buffer.byteLength(line) > 510)).toEqual([]);
  });

  it("is probed without taking the nick of a running paw, or entering a room", async () => {
    const { config, ann } = await start();
    await (await withChannel("irc", config)).connect();
    expect(await probeChannel("irc", config)).toMatchObject({ ok: true });
    await ask(ann, "PRIVMSG paw :Q1");
    expect(ann.lines.filter((line) => /^:paw\S* (JOIN|QUIT)/.test(line))).toHaveLength(1);
  });

  it("is reached over TLS through a proxy", async () => {
    const { config, tlsPort, certificate, ann } = await start({ tls: true });
    const proxy = await startProxy();
    const { connect } = await withChannel("irc", { ...config, port: tlsPort, tls: true });
    await connect({ HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: certificate });
    await ask(ann, "PRIVMSG paw :Q1");
    expect(proxy.tunnels).toEqual([`127.0.0.1:${tlsPort}`]);
  });

  it("is not trusted with a certificate that nobody vouches for", async () => {
    const { config, tlsPort } = await start({ tls: true });
    const { paw, reports } = await withChannel("irc", { ...config, port: tlsPort, tls: true });
    await paw.start();
    expect(await reports(/SELF_SIGNED.*NODE_EXTRA_CA_CERTS/)).toMatchObject({ state: "degraded" });
  });

  it("gets paw back after a kick", async () => {
    const { config, ann } = await start();
    const { paw, connect, reports } = await withChannel("irc", config);
    await connect();
    ann.send("KICK #room paw :enough");
    expect(await reports(/not in #room \(kicked by ann: enough\)/)).toMatchObject({ state: "degraded" });
    await paw.reaches("irc", "connected");
    await ask(ann, "PRIVMSG #room :paw: Q1");
  });

  it("lets paw into a channel with a key, and under another nick when its own is taken", async () => {
    const { config, person, ann } = await start();
    await person("paw");
    ann.send("MODE #room +k sesame");
    await until("the key", () => ann.lines.some((line) => line.includes("+k")));
    const { connect } = await withChannel("irc", { ...config, join: ["#Room sesame"] });
    expect((await connect()).detail).toBe("paw_ on 127.0.0.1");
    await ask(ann, "PRIVMSG #room :paw_: Q1");
  });

  it("has no SASL, which is an error once an account is named", async () => {
    const { config } = await start();
    const { paw, reports } = await withChannel("irc", { ...config, account: "paw" });
    await paw.start();
    expect(await reports(/offers no SASL/)).toMatchObject({ state: "failed" });
  });
});
