import { STATUS_CODES } from "node:http";
import type { Host } from "../../contracts/host.ts";
import { type Effects, type ToolContext, type ToolOutput, wantsBareData } from "../../contracts/tool.ts";
import type { Turn } from "../../contracts/turn.ts";
import { parseJson } from "../../kit/parse.ts";
import { oneLine } from "../../kit/text.ts";
import { SECOND, withDeadline } from "../../kit/time.ts";
import { during, record } from "../audit/api.ts";
import { fillFor } from "../integrations/api.ts";
import { readDocument } from "./document.ts";
import type { FetchInput } from "./fetch-input.ts";
import { type Arrival, follow, RedirectError, type WebRequest } from "./follow.ts";
import { Guard, type Reach } from "./guard.ts";
import { REDIRECTED } from "./results.ts";
import type { settings } from "./settings.ts";

type WebHost = Host<typeof settings>;

const DEADLINE_MS = 30 * SECOND;
const PART_LENGTH = 20_000;
const DEFAULT_HEADERS = {
  accept: "text/html, application/json, text/*;q=0.9, */*;q=0.8",
  "accept-encoding": "gzip, br",
};
/** These steer the connection. Another `host` could take a secret to a neighbour on the same server. */
const NOT_THE_MODELS =
  /^(host|connection|keep-alive|upgrade|te|expect|(transfer|accept)-encoding|content-length|proxy-.*)$/;
const SHOWN_HEADERS = ["location", "link", "retry-after"];
const SHOWN_FOR_HEAD = [...SHOWN_HEADERS, "content-type", "content-length", "last-modified"];

const reachOf = ({ caller }: Turn): Reach => ({ listedPrivate: caller.role === "owner" });

/** Some servers let a header turn a GET into any other method. */
const onlyReads = ({ method, headers }: WebRequest): boolean =>
  ["GET", "HEAD"].includes(method) && !Object.keys(headers).some((name) => /^x.(http.)?method/.test(name));

function written({ url, method, headers = {}, body }: FetchInput): WebRequest {
  const own = Object.entries(headers)
    .map(([name, value]): [string, string] => [name.toLowerCase(), value])
    .filter(([name]) => !NOT_THE_MODELS.test(name));
  const type = parseJson(body ?? "") === undefined ? "text/plain; charset=utf-8" : "application/json";
  return {
    url,
    method: method || (body ? "POST" : "GET"),
    headers: { ...DEFAULT_HEADERS, ...(body ? { "content-type": type } : {}), ...Object.fromEntries(own) },
    body: body || undefined,
  };
}

/** The request as it will be sent, and the names of the secrets in it. Throws if it cannot be. */
async function prepare(host: WebHost, input: FetchInput, turn: Turn): Promise<WebRequest & { names: string[] }> {
  const plain = written(input);
  const request = turn.caller.role === "owner" ? await fillFor(host, turn.agent, plain) : { ...plain, names: [] };
  if (!URL.canParse(request.url)) throw new Error("`url` must be a full address that starts with https:// or http://.");
  if (request.body && ["GET", "HEAD"].includes(request.method)) throw new Error(`A ${request.method} takes no body.`);
  if (input.offset && !onlyReads(request))
    throw new Error("`offset` would send the request again. It is for GET only.");
  new Guard(host.config.network).check(new URL(request.url), reachOf(turn));
  return request;
}

export async function assess(host: WebHost, input: FetchInput, turn: Turn): Promise<Partial<Effects>> {
  const { names, ...request } = await prepare(host, input, turn);
  if (!onlyReads(request)) {
    const secrets = names.map((name) => ` {${name}}`).join("");
    return { risk: "external", outward: true, scope: `${request.method} ${input.url}${secrets}` };
  }
  const addressAlone = names.length === 0 && Object.keys(input.headers ?? {}).length === 0;
  return { outward: addressAlone ? input.url : true };
}

export async function run(host: WebHost, input: FetchInput, { turn, signal }: ToolContext): Promise<ToolOutput> {
  const request = await prepare(host, input, turn);
  if (request.names.length > 0) {
    const detail = host.redact(`${request.method} ${new URL(request.url).host}`);
    await host.store.write(async (tx) => {
      for (const subject of request.names) {
        await record(tx, { kind: "secret", action: "used", subject, detail, ...during(turn) });
      }
    });
  }
  return withDeadline(DEADLINE_MS, signal, async (signal): Promise<ToolOutput> => {
    const arrival = await follow(new Guard(host.config.network), request, reachOf(turn), signal);
    // Redacted before it is cut, since half a secret would not be recognised.
    const text = host.redact(await readDocument(arrival, signal));
    if (wantsBareData(turn) && arrival.response.ok && !input.offset) return { text, distrust: "outside" };
    const body = request.method === "HEAD" ? "" : part(text, input.offset ?? 0, onlyReads(request));
    const failed = !arrival.response.ok;
    return { text: `${heading(host, request, arrival)}\n\n${body}`.trimEnd(), failed, distrust: "outside" };
  }).catch((error) => {
    if (error instanceof RedirectError) return { text: error.message, failed: true, distrust: "outside" };
    throw error;
  });
}

function heading(host: WebHost, request: WebRequest, { url, response: { status, headers } }: Arrival): string {
  const shown = request.method === "HEAD" ? SHOWN_FOR_HEAD : SHOWN_HEADERS;
  const lines = [
    `HTTP ${status} ${STATUS_CODES[status] ?? ""}`,
    ...(url.href === new URL(request.url).href ? [] : [REDIRECTED + url.href]),
    ...shown.flatMap((name) => (headers[name] ? [`${name}: ${headers[name]}`] : [])),
  ];
  return lines.map((line) => oneLine(host.redact(line), 1000)).join("\n");
}

function part(text: string, offset: number, repeatable: boolean): string {
  if (offset > 0 && offset >= text.length) return `[There is no more: it has ${text.length} characters.]`;
  if (offset + PART_LENGTH >= text.length) return text.slice(offset);
  const most = text.slice(offset, offset + PART_LENGTH).replace(/[\uD800-\uDBFF]$/, "");
  // Ending at a space or a line keeps a link whole.
  const gap = Math.max(most.lastIndexOf("\n"), most.lastIndexOf(" ")) + 1;
  const shown = gap > PART_LENGTH / 2 ? most.slice(0, gap) : most;
  const end = offset + shown.length;
  const more = repeatable ? ` To read on, fetch again with offset ${end}.` : "";
  return `${shown}\n\n[Cut at ${end} of ${text.length} characters.${more}]`;
}
