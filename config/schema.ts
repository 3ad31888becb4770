// The core's keys. Adapters, backends and features bring their own.
import * as z from "zod";
import { httpUrl, id, integer, oneOf, secret, table, text } from "../src/contracts/settings.ts";
import { isAddressRange } from "../src/kit/address-range.ts";
import { SANDBOX_TYPES } from "../src/kit/sandbox/types.ts";
import { isTimezone } from "../src/kit/time.ts";

/** Tables that are checked one by one, each by the plug-in that it names. */
const namedTables = z.record(z.string().regex(/^[\w-]{1,64}$/), z.record(z.string(), z.unknown())).default({});

const modelReference = text.regex(/^[\w-]+\/\S+$/, 'must be PROVIDER/MODEL, such as "ollama/qwen3"');

export const rootKeys = {
  timezone: text.refine(isTimezone, 'is not a time zone. Use a name such as "Europe/Berlin"').optional(),
  server: table({
    host: text.default("127.0.0.1"),
    port: integer(1, 65_535).default(7297),
    token: secret.optional(),
    public_url: httpUrl.optional(),
    trusted_proxies: z
      .array(text.refine(isAddressRange, 'must be an address or a range, such as "172.16.0.0/12"'))
      .max(100)
      .default(["127.0.0.0/8", "::1"]),
  }),
  store: table({
    url: secret.refine((url) => /^postgres(ql)?:\/\//.test(url.reveal()), "must start with postgres://").optional(),
    retention_days: integer(1, 36_500).default(30),
  }),
  sandbox: table({
    type: oneOf(SANDBOX_TYPES).default("auto"),
    network: z.boolean().default(false),
    read_only: z.array(text).max(100).default([]),
    max_seconds: integer(1, 86_400).default(600),
    memory_mb: integer(64, 2 ** 20).default(2048),
    image: text.regex(/^\w[\w./:@-]*$/, 'must name an image, such as "node:24-slim"').default("node:24-slim"),
  }),
  providers: namedTables,
  agents: namedTables,
  channels: namedTables,
  routes: z
    .array(
      table({ channel: text.optional(), chat: id.optional(), thread: id.optional(), user: id.optional(), agent: text }),
    )
    .default([]),
};

export const networkKeys = { family: z.literal([4, 6]).optional() };

export const limitKeys = {
  concurrent_turns: integer(1, 10_000).default(32),
  first_chunk_seconds: integer(1, 3600).default(120),
  next_chunk_seconds: integer(1, 3600).default(60),
  turn_steps: integer(1, 300).default(25),
  turn_minutes: z.number().positive().max(1440).default(30),
};

const dollars = z.number().min(0);

export const providerKeys = {
  type: text,
  base_url: httpUrl,
  api_key: secret.optional(),
  context_window: integer(512),
  models: z
    .record(
      z.string(),
      table({
        context_window: integer(512).optional(),
        images: z.boolean().optional(),
        price: table({
          input: dollars,
          output: dollars,
          cached_input: dollars.optional(),
          cache_write: dollars.optional(),
        }).optional(),
      }),
    )
    .default({}),
};

export const agentKeys = {
  backend: text,
  name: text.max(100).optional(),
  model: modelReference.optional(),
  fallback: z.array(modelReference).default([]),
  instructions: z.string().trim().max(100_000).optional(),
  temperature: z.number().min(0).max(2).optional(),
  max_output_tokens: integer(1).optional(),
  workspace: text,
  roots: z.array(text).max(32).default([]),
};

export const channelKeys = { type: text, pace: z.boolean().default(true) };
