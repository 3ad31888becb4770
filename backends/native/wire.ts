// What the wire formats have in common.
import * as z from "zod";
import type { Image, Model, ModelMessage, StepEvent } from "../../src/contracts/backend.ts";
import type { BackendError } from "../../src/contracts/errors.ts";
import type { ToolSpec } from "../../src/contracts/tool.ts";
import type { ThinkLevel } from "../../src/contracts/turn.ts";
import { detail } from "../../src/kit/parse.ts";
import { fingerprint } from "../../src/kit/secret.ts";

/** One way to talk to a model. It does no input or output of its own. */
export interface Wire {
  request(prompt: Prompt): WireRequest;
  /** `frames` are the answer's JSON values, in order. Throws unless they end the way a whole answer does. */
  read(frames: AsyncIterable<unknown>, prompt: Prompt): AsyncIterable<StepEvent>;
  /** A failure with the way out added, where the wire knows one. */
  explain?(error: BackendError, model: Model): BackendError;
}

export interface Prompt {
  model: Model;
  system: string;
  messages: ModelMessage[];
  tools: ToolSpec[];
  temperature?: number;
  maxTokens?: number;
  think?: ThinkLevel;
  /** The same for all the requests that share a history, so that they reach the same cache. */
  transcript: string;
  /** Leave out the fields that only ask for usage or caching. */
  plain?: true;
  /** The output limit is `max_completion_tokens`, whatever the provider. */
  completionLimit?: true;
  /** Use the Responses API in place of chat completions. */
  responses?: true;
}

/** An address, with the headers that sign in there. */
export interface Api {
  url: string;
  headers: Record<string, string>;
}

export interface WireRequest extends Api {
  json: unknown;
}

export const below = ({ url, headers }: Api, path: string): Api => ({ url: url + path, headers });

/** The frame for `data: [DONE]`. */
export const DONE = Symbol("done");

/** For a frame that holds nothing to show, such as a piece of a long tool call. */
export const ALIVE: StepEvent = { type: "reasoning", text: "" };

export const bearer = ({ provider }: Pick<Model, "provider">): Record<string, string> =>
  provider.api_key ? { authorization: `Bearer ${provider.api_key.reveal()}` } : {};

export const cacheKey = ({ transcript, plain }: Prompt): string | undefined =>
  plain ? undefined : fingerprint(transcript);

/** The thinking level by OpenAI's names. */
export const effort = ({ think }: Prompt): string | undefined => (think === "off" ? "none" : think);

export const dataUrl = ({ mime, base64 }: Image): string => `data:${mime};base64,${base64}`;

export const words = detail(z.string());
export const count = z.number().nonnegative().catch(0);
