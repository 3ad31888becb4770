import type { CliCommand } from "../../contracts/feature.ts";

type Actions = typeof import("./cli-actions.ts");

const WHOSE = {
  "--holder <channel:id>": "only this person's or group's",
  "--agent <name>": "only this agent's",
};
const DETAILS = { "--category <name>": "fact, preference, decision or event", "--importance <1-5>": "5 matters most" };

const command = (name: keyof Actions, words: string, description: string, flags = {}): CliCommand => ({
  usage: `memory ${words}`,
  description,
  flags,
  run: async (context) => (await import("./cli-actions.ts"))[name](context),
});

export const cli: CliCommand[] = [
  command("holders", "holders", "Show who has memories, and how many"),
  command("list", "list", "Show the newest memories", { ...WHOSE, "--before <id>": "only older ones than this" }),
  command("list", "search <words...>", "Search memories by keyword", WHOSE),
  command("create", "add <channel:id> <text...>", "Store a memory for a person", {
    "--group": "the id is a group's",
    "--agent <name>": 'whose memory it is (default: "default")',
    ...DETAILS,
  }),
  command("edit", "edit <id> [text...]", "Change a memory", DETAILS),
  command("forget", "forget <id>", "Delete a memory"),
  command("save", "export [file]", "Write memories as JSON, one a line", WHOSE),
  command("load", "import <file>", "Read such a file, and skip what is there already"),
  command("erase", "erase <channel:user>", "Erase all of a person's data, on linked accounts too", {
    "--yes": "really do it",
  }),
];
