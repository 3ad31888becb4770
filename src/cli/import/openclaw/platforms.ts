// How each platform's account is written in OpenClaw, and in paw.
import type { Json } from "../../../contracts/store.ts";
import type { Places } from "./credentials.ts";
import { isOff, numberOf, type Table, tableOf, textOf, textsOf } from "./values.ts";

export interface Platform {
  /** Only ids count. A name can change hands, or be another user's id. */
  user: RegExp;
  /** Absent where paw or OpenClaw has no groups that an id names. */
  chat?: RegExp;
  /** A group that is listed with no users is open to all who are in it. */
  listedIsOpen?: true;
  /** A user's id is also the id of the private chat with them. */
  userIsChat?: true;
  values(account: Table): Record<string, Json>;
  /** By paw's key. The first variable also gives the vault's name. */
  secrets(account: Table): Record<string, Places & { variables: [string, ...string[]] }>;
  /** Why this account cannot move, if that is so. */
  obstacle?(account: Table): string | false;
}

const SNOWFLAKE = /^\d+$/;

export const PLATFORMS: Record<string, Platform> = {
  telegram: {
    user: /^\d+$/,
    chat: /^-\d+$/,
    userIsChat: true,
    values: ({ apiRoot }) => ({ api_url: textOf(apiRoot)?.replace(/\/bot\d+:.*$/, "") }),
    secrets: ({ tokenFile, botToken }) => ({
      token: { file: tokenFile, value: botToken, variables: ["TELEGRAM_BOT_TOKEN"] },
    }),
  },
  discord: {
    user: SNOWFLAKE,
    chat: SNOWFLAKE,
    listedIsOpen: true,
    values: () => ({}),
    secrets: ({ token }) => ({ token: { value: token, variables: ["DISCORD_BOT_TOKEN"] } }),
  },
  slack: {
    user: /^[UW][A-Z0-9]{2,}$/,
    chat: /^[CG][A-Z0-9]{2,}$/,
    listedIsOpen: true,
    values: () => ({}),
    secrets: ({ botToken, appToken }) => ({
      bot_token: { value: botToken, variables: ["SLACK_BOT_TOKEN"] },
      app_token: { value: appToken, variables: ["SLACK_APP_TOKEN"] },
    }),
    obstacle: ({ mode = "socket" }) =>
      mode !== "socket" && "paw uses Socket Mode. Switch it on, as docs/channels/slack.md says.",
  },
  matrix: {
    user: /^@[^\s:]+:\S+$/,
    chat: /^!\S+$/,
    values: ({ homeserver }) => ({ url: textOf(homeserver) }),
    secrets: ({ accessToken }) => ({ token: { value: accessToken, variables: ["MATRIX_ACCESS_TOKEN"] } }),
    obstacle: ({ encryption }) =>
      encryption === true &&
      "Its token belongs to a device whose encryption keys cannot move. Log in afresh, as docs/channels/matrix.md says.",
  },
  mattermost: {
    user: /^[a-z0-9]{26}$/,
    chat: /^[a-z0-9]{26}$/,
    values: ({ baseUrl }) => ({ url: textOf(baseUrl) }),
    secrets: ({ botToken }) => ({ token: { value: botToken, variables: ["MATTERMOST_BOT_TOKEN"] } }),
  },
  irc: {
    // OpenClaw lists nicks and host masks, and paw knows people by their accounts.
    user: /(?!)/,
    values: ({ host, port, tls, nick, channels }) => ({
      host: textOf(host),
      port: numberOf(port),
      tls: tls === false ? false : undefined,
      nick: textOf(nick),
      join: textsOf(channels),
    }),
    secrets({ password, passwordFile, nickserv }) {
      const login = tableOf(nickserv);
      const server = { file: passwordFile, value: password, variables: ["IRC_PASSWORD"] as [string] };
      const account = {
        file: login.passwordFile,
        value: login.password,
        variables: ["IRC_NICKSERV_PASSWORD"] as [string],
      };
      return {
        ...((account.file ?? account.value) && !isOff(login.enabled) ? { password: account } : {}),
        ...((server.file ?? server.value) ? { server_password: server } : {}),
      };
    },
  },
  twitch: {
    user: /^\d+$/,
    values: ({ username, channel, clientId }) => ({
      username: textOf(username),
      join: textsOf(channel),
      client_id: textOf(clientId),
    }),
    secrets: ({ accessToken, clientSecret, refreshToken }) => ({
      token: { value: accessToken, variables: ["TWITCH_ACCESS_TOKEN", "OPENCLAW_TWITCH_ACCESS_TOKEN"] },
      ...(clientSecret ? { client_secret: { value: clientSecret, variables: ["TWITCH_CLIENT_SECRET"] } } : {}),
      ...(refreshToken ? { refresh_token: { value: refreshToken, variables: ["TWITCH_REFRESH_TOKEN"] } } : {}),
    }),
  },
  nostr: {
    user: /^(npub1\w{58}|[0-9a-f]{64})$/,
    values: ({ relays = ["wss://relay.damus.io", "wss://nos.lol"] }) => ({ relays: textsOf(relays) }),
    secrets: ({ privateKey }) => ({ secret_key: { value: privateKey, variables: ["NOSTR_PRIVATE_KEY"] } }),
  },
};

export const UNLIKE: Record<string, string> = {
  whatsapp: "OpenClaw links a phone, and paw uses the Cloud API. See docs/channels/whatsapp.md.",
  "nextcloud-talk": "OpenClaw is a webhook bot there, and paw signs in as a user. See docs/channels/nextcloud.md.",
};

/** An id without the prefixes that OpenClaw takes before it, as in `discord:user:1` and `<@1>`. */
export const bareId = (type: string, written: string): string =>
  written.replace(new RegExp(`^((${type}|tg|user|group|channel|room):\\s*)+`, "i"), "").replace(/^<@!?(\w+)>$/, "$1");
