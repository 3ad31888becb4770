import type { CliCommand } from "../../contracts/feature.ts";
import { PRIORITIES, STATUSES } from "./types.ts";

const STATUS = { "--status <status>": STATUSES.join(" | ") };

const FIELDS = {
  "--description <text>": "all that its agents need to know",
  "--priority <priority>": PRIORITIES.join(" | "),
  "--lead <agent>": "the agent that does it; naming one assigns a task in the inbox",
  "--collaborator <agent>...": 'an agent that contributes before the lead; "" for none',
  "--model <provider/model>": 'in place of the agents\' own; "" for none',
  ...STATUS,
};

const command = (
  usage: string,
  description: string,
  name: keyof typeof import("./terminal.ts"),
  flags?: CliCommand["flags"],
): CliCommand => ({
  usage: `task ${usage}`,
  description,
  flags,
  run: async (context) => (await import("./terminal.ts"))[name](context),
});

export const cli = [
  command("list", "List the tasks, the most pressing first", "list", STATUS),
  command("search <text>", "List the tasks whose text, comments or reports hold this", "list", STATUS),
  command("show <id>", "Show a task with its activity", "show"),
  command("add <title>", "Put a task on the board", "add", FIELDS),
  command("edit <id>", "Change, move or comment on a task", "edit", {
    "--title <text>": "a new title",
    ...FIELDS,
    "--comment <text>": "add a comment; with --status blocked, the reason",
    "--send-back": "have its agents work on it again",
  }),
  command("remove <id>", "Delete a task and its activity", "remove"),
  command("export [file]", "Write every task with its activity as JSON, to a new file or the terminal", "dump"),
];
