import * as z from "zod";
import { SECRET_NAME, Secret } from "../../kit/secret.ts";
import { integer, oneOf, type Values } from "../settings.ts";

export const withoutNul = z.string().refine((value) => !value.includes("\0"), "must not hold a NUL character");

// A value is missing only where a command that needs no credentials reads the config.
export const variables = z
  .record(z.string(), withoutNul.optional())
  .refine(
    (env) => Object.keys(env).every((name) => /^[A-Za-z_]\w*$/.test(name)),
    "takes names of letters, digits and _",
  )
  .transform((env) =>
    Object.fromEntries(
      Object.entries(env).map(([name, value]) => [name, value && SECRET_NAME.test(name) ? new Secret(value) : value]),
    ),
  );

/** Whom an outside agent works for. */
export const audienceKeys = {
  serves: oneOf(["owners", "members", "everyone"]).default("owners"),
  in_groups: z.boolean().default(false),
};

/** The keys of `[agents.NAME]` that every backend for an outside agent has. */
export const outsideKeys = {
  ...audienceKeys,
  env: variables.default({}),
  max_processes: integer(1, 1000).default(4),
  idle_seconds: integer(1, 86_400).default(600),
};

export type OutsideSettings = Values<typeof outsideKeys>;

export const revealedEnv = ({ env }: Pick<OutsideSettings, "env">): NodeJS.ProcessEnv =>
  Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, value instanceof Secret ? value.reveal() : value]),
  );
