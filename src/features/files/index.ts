import { defineFeature } from "../../contracts/feature.ts";
import { listingOf } from "../../kit/listing.ts";
import { during, record } from "../audit/api.ts";
import { dropChanges, erasePerson, migrations, prune } from "./changes.ts";
import type { Desk } from "./desk.ts";
import { fileTools } from "./tools.ts";

/** Lets an agent read and change the files in its own folders, and the owner take its changes back. */
export const files = defineFeature({
  name: "files",
  migrations,
  erasePerson,
  toolNames: ["read_file", "write_file", "edit_file", "list_dir", "send_file"],
  doctor: async (context) => (await import("./doctor.ts")).examine(context),
  setup(host) {
    let loading: Promise<Desk> | undefined;
    const desk = (): Promise<Desk> => {
      loading ??= import("./desk.ts").then(({ Desk }) => new Desk(host));
      return loading;
    };
    return {
      tools: fileTools(desk),
      watch: async (turn) => (await desk()).keeper.watch(turn),
      prune,
      async shared() {
        const agents = Object.entries(host.config.agents).sort(([a], [b]) => (a < b ? -1 : 1));
        const listings = await Promise.all(agents.map(([, { workspace }]) => listingOf(workspace, 1)));
        return { "the workspaces": listings.filter(Boolean).join() };
      },
      commands: [
        {
          name: "undo",
          description: "Take back the last turn's changes to files",
          role: "owner",
          async prepare({ turn }) {
            const undone = await (await desk()).keeper.undo(turn.conversation);
            return async (_call, tx) => {
              if (!undone) return "There are no changes to files to undo here.";
              await dropChanges(tx, turn.conversation, undone.turn);
              const detail = host.redact(undone.report);
              await record(tx, { kind: "tool", action: "undone", subject: "/undo", ...during(turn), detail });
              const note = `The owner used /undo to take back an earlier turn's changes to files.\n${detail}`;
              await host.conversations.note(tx, turn, note);
              return undone.report;
            };
          },
        },
      ],
    };
  },
});
