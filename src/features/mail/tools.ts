import { notInGroups } from "../../contracts/author.ts";
import type { FeatureParts } from "../../contracts/feature.ts";
import { defineTool, type Tool, type ToolContext } from "../../contracts/tool.ts";
import { accountsFor, type Job, type MailHost, pickAccount } from "./accounts.ts";
import { deleteInput, letterInput, listInput, type MoveInput, moveInput, readInput, searchInput } from "./inputs.ts";
import type { Permission } from "./settings.ts";

const NEEDS: Record<string, Permission> = {
  mail_list: "read",
  mail_search: "read",
  mail_read: "read",
  mail_draft: "draft",
  mail_send: "send",
  mail_move: "move",
  mail_delete: "delete",
};

const onlyInPrivate = notInGroups(Object.keys(NEEDS));

const READS = { risk: "read", profile: "minimal", onCrash: "rerun" } as const;
const CHANGES = { risk: "external", onCrash: "report" } as const;

export const toolsFor = (host: MailHost): Pick<FeatureParts, "tools" | "forbids"> => ({
  tools: [...readers(host), ...writers(host), ...movers(host)],
  forbids(tool, turn) {
    const permission = Object.hasOwn(NEEDS, tool.name) ? NEEDS[tool.name] : undefined;
    if (!permission) return undefined;
    if (accountsFor(host, turn, permission).length > 0) return onlyInPrivate(tool, turn);
    return `No mail account gives this agent the "${permission}" permission.`;
  },
});

const jobFor =
  (host: MailHost, permission: Permission) =>
  ({ account }: { account?: string }, { turn, signal }: ToolContext): Job => ({
    host,
    turn,
    account: pickAccount(host, turn, permission, account),
    line: { network: host.network, signal },
  });

function readers(host: MailHost): Tool[] {
  const job = jobFor(host, "read");
  const reading = (): Promise<typeof import("./reading.ts")> => import("./reading.ts");
  return [
    defineTool({
      ...READS,
      name: "mail_list",
      description: "List the newest email in a folder of the owner's mailbox, and its folders.",
      input: listInput,
      run: async (input, context) => (await reading()).list(job(input, context), input),
    }),
    defineTool({
      ...READS,
      name: "mail_search",
      description: "Search one folder of the owner's email.",
      input: searchInput,
      run: async (input, context) => (await reading()).list(job(input, context), input),
    }),
    defineTool({
      ...READS,
      name: "mail_read",
      description: "Read an email. It stays unread.",
      input: readInput,
      run: async (input, context) => (await reading()).read(job(input, context), input),
    }),
  ];
}

function writers(host: MailHost): Tool[] {
  const [drafting, sending] = [jobFor(host, "draft"), jobFor(host, "send")];
  const writing = (): Promise<typeof import("./writing.ts")> => import("./writing.ts");
  return [
    defineTool({
      ...CHANGES,
      name: "mail_draft",
      description: "Save an email in Drafts, for the owner to send.",
      input: letterInput,
      async assess(input, context) {
        const job = drafting(input, context);
        return { scope: job.account.key, details: await (await writing()).preview(job, input) };
      },
      run: async (input, context) => (await writing()).draft(drafting(input, context), input),
    }),
    defineTool({
      ...CHANGES,
      name: "mail_send",
      description: "Send an email from the owner's account. They are shown it and asked first.",
      input: letterInput,
      async assess(input, context) {
        const details = await (await writing()).preview(sending(input, context), input);
        return { alwaysAsk: true, outward: true, details };
      },
      run: async (input, context) => (await writing()).send(sending(input, context), input),
    }),
  ];
}

function movers(host: MailHost): Tool[] {
  const moving = (): Promise<typeof import("./moving.ts")> => import("./moving.ts");
  const by = (permission: Permission): Pick<Tool<MoveInput>, "assess" | "run"> => {
    const job = jobFor(host, permission);
    return {
      assess: async (input, context) => (await moving()).assess(job(input, context), input),
      run: async (input, context) => (await moving()).move(job(input, context), input),
    };
  };
  return [
    defineTool({
      ...CHANGES,
      name: "mail_move",
      description: "Move emails to another folder.",
      input: moveInput,
      ...by("move"),
    }),
    defineTool({
      ...CHANGES,
      name: "mail_delete",
      description: "Move emails to the trash.",
      input: deleteInput,
      ...by("delete"),
    }),
  ];
}
