import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import type { Catalog } from "../contracts/catalog.ts";
import { CommandError, EXIT, HttpError, RefusedError, StoreUnavailableError } from "../contracts/errors.ts";
import { errorMessage } from "../kit/errors.ts";
import { type CoreCommand, coreCommands } from "./commands.ts";
import { start } from "./start.ts";

interface Flags {
  config?: string;
  json?: boolean;
  [flag: string]: unknown;
}

/** Runs one `paw` command and ends the process, so that no library's stray timer can keep it alive. */
export async function runCli(catalog: Catalog, argv: string[]): Promise<never> {
  // A closed pipe or a full disk under the log must not end the daemon.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const code = await program(catalog)
    .parseAsync(argv)
    .then(() => 0, exitCodeOf);
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
  );
  process.exit(code);
}

function program(catalog: Catalog): Command {
  const root = new Command("paw")
    .description("A small, durable daemon between your chats and your AI agents.")
    .version(version)
    .option("--config <file>", "the config file (default: PAW_CONFIG, then paw.config.toml in PAW_HOME)")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  define(root, "start", "Run the daemon in the foreground").action(() => start(catalog, root.opts<Flags>().config));
  const ofFeatures = catalog.features
    .flatMap(({ cli = [] }) => cli)
    .map(
      (command): CoreCommand => ({
        ...command,
        run: async (invocation) =>
          (await import("./feature-command.ts")).runFeatureCommand(catalog, command, invocation),
      }),
    );
  for (const { usage, description, flags = {}, run } of [...coreCommands, ...ofFeatures]) {
    const command = define(root, usage, description).option("--json", "print JSON");
    for (const [flag, meaning] of Object.entries(flags)) {
      // Commander's own lists would swallow the arguments that follow the flag.
      if (flag.endsWith(">...")) command.option(flag.slice(0, -3), meaning, collect);
      else command.option(flag, meaning);
    }
    command.action(async () => {
      const given = command.optsWithGlobals<Flags>();
      const printed = await run({ catalog, file: given.config, args: command.args, flags: given });
      if (printed) process.stdout.write(`${given.json ? JSON.stringify(printed.data, null, 2) : printed.text}\n`);
    });
  }
  return root;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Adds a command such as `access approve <user>`, under a group that is made when it is first needed. */
function define(root: Command, usage: string, description: string): Command {
  const [, group, rest = usage] = usage.match(/^(\w+) (\w.*)$/) ?? [];
  if (group === undefined) return root.command(rest).description(description);
  const parent = root.commands.find((command) => command.name() === group) ?? root.command(group);
  const command = parent.command(rest).description(description);
  parent.summary(parent.commands.map((each) => each.name()).join(" | "));
  return command;
}

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  const refused = error instanceof RefusedError || error instanceof HttpError;
  const expected = refused || error instanceof CommandError || error instanceof StoreUnavailableError;
  process.stderr.write(`${expected ? error.message : `paw failed: ${errorMessage(error)}`}\n`);
  if (refused && error.status === 400) return EXIT.usage;
  return error instanceof CommandError ? error.exitCode : EXIT.failed;
}
