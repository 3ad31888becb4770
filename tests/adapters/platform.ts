// What the contract suite needs from a platform's server, real or double. Any method may be async.
import type { Paw } from "../support/paw.ts";

type Soon<T> = T | Promise<T>;

export interface Driver {
  /** The adapter's type. */
  type: string;
  /** The most characters that users see in one message, where there is a limit. */
  limit?: number;
  /** Each one adds cases, and asks for the members that name it below. */
  can: readonly (typeof CAPABILITIES)[number][];
  /** Starts a server with one bot account on it. Each call gives another account. */
  open(): Soon<Platform>;
}

export const CAPABILITIES = [
  "groups",
  "threads",
  "streaming",
  "buttons",
  "files",
  // What is said while paw is down reaches it afterwards.
  "replay",
  "redelivery",
  "echo",
  "refusal",
  // paw keeps a connection or a poll open.
  "link",
  // paw signs in to a server.
  "login",
] as const;

export interface Platform {
  /** The channel's table in the config. The suite adds `type`, `access = "open"` and `pace = false`. */
  config: object;
  /** Values that must never be shown, the one in `wrongCredentials` included. */
  secrets?: string[];
  /** Called before the daemon starts, for a platform that calls paw. */
  attach?(paw: Paw, channel: string): void;
  close?(): Soon<unknown>;

  /** The private chat of a user who has not written before. */
  direct(): Soon<Chat>;
  /** "groups": a group that paw is in, with nothing said in it yet. */
  group?(): Soon<Group>;

  /** "refusal": the next message that paw sends is refused, in a way that invites a retry. */
  refuseNextSend?(): Soon<unknown>;
  /** "link": how often paw has connected. */
  connections?(): Soon<number>;
  /** "link": breaks the connection without a goodbye. */
  dropLink?(): Soon<unknown>;
  /** "login": keys that replace those in `config`. */
  wrongCredentials?: object;
  /** "login": keys that point the channel at a loopback port. */
  at?(port: number): object;
}

export interface Chat {
  /** The user writes to paw, mentioning it in a group. Resolves without waiting for the answer. */
  say(text: string): Soon<unknown>;
  /** The text of paw's messages here as they now stand, oldest first. A thread's are not its group's. */
  seen(): Soon<string[]>;

  /** "streaming": all the text that paw has shown here, in drafts and edits too. */
  previewed?(): Soon<string>;
  /** "redelivery": delivers again what `say` returned. */
  redeliver?(said: unknown): Soon<unknown>;
  /** "echo": delivers a message with this text from paw's own account. */
  echo?(text: string): Soon<unknown>;
  /** "buttons": the user presses a button with this value under paw's last message. */
  press?(value: string): Soon<unknown>;
  /** "files": the user sends a text file with a caption. */
  sendFile?(name: string, content: string, caption: string): Soon<unknown>;
}

export interface Group extends Chat {
  /** The user writes without mentioning paw. */
  chatter(text: string): Soon<unknown>;
  /** "threads": a new thread in this group. */
  thread?(): Soon<Chat>;
}
