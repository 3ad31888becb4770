import type { CliCommand, Printed } from "../contracts/feature.ts";
import type { Invocation } from "./invocation.ts";

/** A command that needs the catalog, or that must work without a valid config or a store. */
export interface CoreCommand extends Pick<CliCommand, "usage" | "description" | "flags"> {
  /** One that resolves to nothing has done its own printing. */
  run(invocation: Invocation): Promise<Printed | undefined>;
}

/** Each loads its code when it is run, so that `paw start` pays for none of them. */
export const coreCommands: CoreCommand[] = [
  {
    usage: "init",
    description: "Set up a model and a channel, by questions or from flags",
    flags: {
      "--provider <name>": "such as openai, anthropic, ollama, openai-compatible or none",
      "--model <name>": "the provider's model, or PROVIDER/MODEL",
      "--base-url <url>": "the provider's address",
      "--pull": "download the model if a local provider lacks it",
      "--channel <type>": "such as telegram, discord, slack, matrix or none",
      "--api-url <url>": "the channel's address",
      "--set <key=value>...": "another setting of the channel; repeat for more",
      "--stdin": "read secrets as NAME=VALUE lines, in place of variables such as OPENAI_API_KEY",
      "--owner <user>": "the owner's id, in place of pairing",
      "--service": "install and start the systemd service",
      "--no-check": "save without trying the keys",
      "--yes": "ask nothing, even on a terminal",
    },
    run: async (invocation) => (await import("./init/index.ts")).init(invocation),
  },
  {
    usage: "status",
    description: "Show the running daemon's health and queues",
    run: async () => (await import("./status.ts")).status(),
  },
  {
    usage: "reload",
    description: "Have the running daemon read its config again",
    run: async () => (await import("./reload.ts")).reload(),
  },
  {
    usage: "doctor",
    description: "Check the config, keys, machine and risky settings, and say how to mend each",
    flags: { "--offline": "contact no platform, provider or database server" },
    run: async (invocation) => (await import("./doctor/index.ts")).doctor(invocation),
  },
  {
    usage: "service install",
    description: "Run paw under systemd, now and at every boot",
    flags: {
      "--user": "as a unit of your own (the default)",
      "--system": "as a unit of the system, which is confined more tightly",
      "--run-as <account>": "the account of a system unit (default: yours)",
      "--no-start": "only install and enable it",
      "--force": "replace a unit that was edited by hand",
      "--print": "print the unit, and install nothing",
    },
    run: async (invocation) => (await import("./service/command.ts")).install(invocation),
  },
  {
    usage: "service uninstall",
    description: "Stop paw and remove its unit, keeping its data",
    flags: { "--user": "your own unit (the default)", "--system": "the system's unit" },
    run: async (invocation) => (await import("./service/command.ts")).uninstall(invocation),
  },
  {
    usage: "chat [words...]",
    description: "Talk to the agent. Words are one message, in which - stands for standard input",
    flags: { "--chat <name>": "the conversation (default: terminal)" },
    run: async (invocation) => (await import("./chat/index.ts")).chat(invocation),
  },
  {
    usage: "rpc",
    description: "Speak the NDJSON protocol on standard input and output",
    run: async () => (await import("./rpc.ts")).rpc(),
  },
  {
    usage: "config check",
    description: "Check the config and print it, with secrets masked",
    run: async ({ catalog, file }) => (await import("./config-check.ts")).checkConfig(catalog, file),
  },
  {
    usage: "backup <file>",
    description: "Write the database, config and files to one .tar.gz, also while paw runs",
    flags: {
      "--with-keys": "include the vault's key and the server's token",
      "--files-only": "leave out the database, if you back up PostgreSQL yourself",
    },
    run: async ({ catalog, file, args: [named = ""], flags }) =>
      (await import("../backup/backup.ts")).backup(catalog, file, named, flags),
  },
  {
    usage: "restore <file>",
    description: "Verify a backup or a snapshot, and put it into PAW_HOME",
    flags: {
      "--force": "restore over what is there, which is kept in PAW_HOME/replaced",
      "--check": "only verify it",
    },
    run: async ({ catalog, file, args: [named = ""], flags }) =>
      (await import("../backup/restore.ts")).restore(catalog, file, named, flags),
  },
  {
    usage: "store move",
    description: "Copy the SQLite database into the empty PostgreSQL one at store.url",
    run: async ({ catalog, file }) => (await import("../backup/move.ts")).move(catalog, file),
  },
  {
    usage: "import openclaw <folder>",
    description: "Bring identity files, memory, skills, schedules and channels from OpenClaw",
    flags: {
      "--dry-run": "list what would move and what would not, and write nothing",
      "--owner <channel:user>": "who you are: becomes an owner, and gets the memories",
      "--force": "replace paw's own files, settings and skills where they differ",
    },
    run: async (invocation) => (await import("./import/index.ts")).importOpenClaw(invocation),
  },
];
