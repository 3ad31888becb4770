import * as z from "zod";
import type { Configured } from "../../contracts/config.ts";
import type { CheckContext } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { httpUrl, integer, oneOf, secret, table, text } from "../../contracts/settings.ts";
import { Secret } from "../../kit/secret.ts";
import { MODES } from "./types.ts";

/** A decimal with no more digits than this comes back from a float as it was written. */
export const EXACT_DIGITS = 15;

/** A bare number has been through a float, so it is taken only when that cannot have changed it. */
const asWritten = (value: unknown): unknown =>
  typeof value === "number" && Number(value.toPrecision(EXACT_DIGITS)) === value
    ? value.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: EXACT_DIGITS })
    : value;

const NOT_DECIMAL = 'must be a plain decimal in quotes, such as "0.25"';

export const decimal = z.preprocess(
  asWritten,
  z
    .string(NOT_DECIMAL)
    .trim()
    .regex(/^\d{1,18}(\.\d{1,18})?$/, NOT_DECIMAL),
);

export const pair = text
  .regex(/^[a-z\d]{1,20}[/-][a-z\d]{1,20}$/i, 'must be a spot pair, such as "BTC/USD"')
  .transform((written) => written.toUpperCase().replace("-", "/"));

const currency = text.regex(/^[a-z\d]{1,20}$/i, 'must be a currency, such as "USD"').toUpperCase();

/** It may be a PEM, whose line breaks a downloaded key file spells as `\n`. */
const privateKey = text.transform((written) => new Secret(written.replace(/\\n|\r\n/g, "\n").trim()));

export const settings = {
  root: {
    trading: table({
      exchange: text.toLowerCase().optional(),
      mode: oneOf(MODES).default("paper"),
      pairs: z.array(pair).max(50).default([]),
      max_trade_usd: decimal.default("100"),
      max_daily_usd: decimal.default("500"),
      dollar_coins: z.array(currency).default([]),
      api_key: secret.optional(),
      api_secret: privateKey.optional(),
      api_password: secret.optional(),
      api_url: httpUrl.optional(),
      poll_seconds: integer(1, 3600).default(10),
      paper_balances: z.record(currency, decimal).default({ USD: "10000" }),
      paper_fee_percent: decimal.default("0.5"),
    }),
  },
};

export type TradingHost = Host<typeof settings>;
export type Trading = Configured<typeof settings>["trading"];

/** A test network's positions must never be sold on the real one, so the address is part of the name. */
export const venueOf = ({ exchange = "", api_url }: Trading): string =>
  api_url ? `${exchange} at ${new URL(api_url).host}` : exchange;

export function check({ trading }: Configured<typeof settings>, { report }: CheckContext): void {
  const { exchange, mode, pairs } = trading;
  if (!exchange) {
    if (mode === "live" || pairs.length > 0)
      report(["trading", "exchange"], 'is missing. Name one, such as "coinbase"');
    return;
  }
  if (pairs.length === 0) report(["trading", "pairs"], 'must list what may be traded, such as ["BTC/USD"]');
  for (const key of mode === "live" ? (["api_key", "api_secret"] as const) : []) {
    if (!trading[key]) report(["trading", key], "is needed for live trading");
  }
}
