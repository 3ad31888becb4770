import type { ZodType } from "zod";
import { describeIssues } from "../kit/parse.ts";
import { HttpError } from "./errors.ts";
import type { Peer, Receiver } from "./socket.ts";

export interface HttpRoute {
  method: "GET" | "POST" | "DELETE";
  /** May hold `:name` segments. */
  path: string;
  /** "owner" needs the token and paw's own Host and Origin; "same-origin" only the last two; "public" nothing. */
  access: "owner" | "same-origin" | "public";
  handle(call: HttpCall): Response | Promise<Response>;
  /** Makes it a WebSocket too. The token is checked again while it is open, and it outlives a reload. */
  connect?(peer: Peer): Promise<Receiver>;
}

export interface HttpCall {
  /** Its body is at most 1 MiB. */
  request: Request;
  params: Record<string, string>;
  /** The caller's IPv4 address or IPv6 /64, seen through a configured proxy. */
  address: string;
}

/** The request's JSON body, or a 400 that says what is wrong with it. */
export async function readBody<T>(request: Request, schema: ZodType<T>): Promise<T> {
  const body: unknown = await request.json().catch(() => {
    throw new HttpError(400, "The body is not valid JSON.");
  });
  return checked(schema, body);
}

/** The request's query parameters, or a 400 that says what is wrong with them. */
export const readQuery = <T>({ url }: Request, schema: ZodType<T>): T =>
  checked(schema, Object.fromEntries(new URL(url).searchParams));

export function checked<T>(schema: ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new HttpError(400, describeIssues(error));
  return data;
}

export const bearerToken = (request: Request): string | undefined =>
  request.headers.get("authorization")?.match(/^Bearer +(\S.*)$/i)?.[1];
