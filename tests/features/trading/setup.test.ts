import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { quoteLongNumbers } from "../../../src/features/trading/ccxt.ts";
import { binance } from "./binance.ts";
import { coinbase, PEM } from "./coinbase.ts";
import { Exchange } from "./exchange.ts";
import { confinedPaw, startTrading } from "./rig.ts";

const ROOT = join(import.meta.dirname, "../../..");

const findings = async (paw, ...flags) =>
  JSON.parse((await paw.cli("doctor", "--json", ...flags)).stdout).findings.filter(
    ({ subject }) => subject === "trading",
  );

it("has no tool and no page until it is configured, and says what a config lacks", async () => {
  const paw = await confinedPaw({});
  await paw.start();
  expect(await (await paw.http("/api/v1/tools")).text()).not.toContain("trade_");
  expect(await (await paw.http("/api/v1/trading")).json()).toBe(null);
  expect(await findings(paw, "--offline")).toEqual([]);
  for (const [trading, said] of [
    [{ mode: "live" }, "trading.exchange is missing"],
    [{ exchange: "coinbase" }, "trading.pairs must list"],
    [{ exchange: "coinbase", pairs: ["BTC/USD"], mode: "live" }, "trading.api_key is needed"],
    [{ exchange: "coinbase", pairs: ["BTC/USD"], max_trade_usd: "$5" }, "must be a plain decimal"],
  ]) {
    paw.configure({ trading });
    expect(await paw.cli("config", "check")).toMatchObject({ code: 78, stderr: expect.stringContaining(said) });
  }
});

it("gives the command that installs ccxt", async () => {
  const paw = await confinedPaw({
    trading: { exchange: "coinbase", pairs: ["BTC/USD"], api_url: "http://127.0.0.1:9" },
  });
  const install = join(paw.folder, "install");
  for (const name of ["dist", "package.json"]) cpSync(join(ROOT, name), join(install, name), { recursive: true });
  mkdirSync(join(install, "node_modules"));
  for (const name of readdirSync(join(ROOT, "node_modules")).filter((each) => each !== "ccxt")) {
    symlinkSync(join(ROOT, "node_modules", name), join(install, "node_modules", name));
  }
  paw.argv.splice(-1, 1, join(install, "dist/paw.js"));
  expect(await findings(paw)).toMatchObject([
    { level: "fail", fix: `Install it with: npm install --ignore-scripts --prefix ${paw.home} ccxt` },
  ]);
});

it("tries the exchange's name, the keys from the vault, and each pair", async () => {
  const exchange = await Exchange.start(coinbase);
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a reference in the config
  const trading = { ...exchange.config, api_secret: "${EXCHANGE_SECRET}", mode: "live", pairs: ["BTC/EUR"] };
  const paw = await confinedPaw({ trading });
  const storing = paw.spawn(["secret", "set", "EXCHANGE_SECRET"]);
  storing.stdin.end(PEM);
  expect(await storing.exited).toBe(0);
  expect(await findings(paw)).toMatchObject([
    { level: "ok" },
    { level: "ok", message: expect.stringContaining("live on") },
  ]);
  paw.configure({ trading: { ...trading, pairs: ["NO/USD", "DOGE/USDT"] } });
  expect(JSON.stringify(await findings(paw))).toMatch(/no spot market NO\/USD.*dollar rate for USDT.*dollar_coins/);
  paw.configure({ trading: { ...trading, exchange: "coinbse" } });
  expect((await findings(paw))[1]).toMatchObject({ level: "fail", fix: 'Did you mean "coinbase"?' });
  expect(exchange.faults).toEqual([]);
});

it("repeats no key that the exchange repeats, and warns of exits that nothing watches", async () => {
  const { paw, use, approved, exchange, reconfigure, next } = await startTrading(binance, { mode: "live" });
  await approved("trade_buy", { pair: "BTC/USD", spend: "50", stop_loss: "1" });
  await reconfigure({ api_secret: "not-the-right-secret" });
  for (const text of [await use("trade_balances"), JSON.stringify(await findings(paw))]) {
    expect(text).toContain("Signature for [redacted] is not valid");
  }
  expect(exchange.faults.splice(0)).toContain("/api/v3/account: bad signature");

  await reconfigure({ api_url: (await Exchange.start(binance)).url });
  await next(/cannot watch the exits .* no longer the one configured/);
  expect((await findings(paw)).at(-1).message).toContain("nothing watches the exits");
});

it("is kept from any host but 127.0.0.1 in these tests", async () => {
  const exchange = await Exchange.start(coinbase);
  const api_url = exchange.url.replace("127.0.0.1", "localhost");
  const paw = await confinedPaw({ trading: { ...exchange.config, api_url, pairs: ["BTC/USD"] } });
  expect((await findings(paw))[1].level).toBe("fail");
  expect(exchange.requests).toEqual([]);
  expect(readFileSync(paw.env.STRAY_LOG, "utf8")).toContain("localhost");
  rmSync(paw.env.STRAY_LOG);
});

it("quotes the numbers that JSON.parse would round, and nothing else", () => {
  const json = '{"a":[1.5,0.123456789012345678,-12345678901234567890],"b":"x\\" 0.123456789012345678"}';
  expect(JSON.parse(quoteLongNumbers(json))).toEqual({
    a: [1.5, "0.123456789012345678", "-12345678901234567890"],
    b: 'x" 0.123456789012345678',
  });
});
