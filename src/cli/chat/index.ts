import { homeOf } from "../../../config/locate.ts";
import { CommandError, EXIT } from "../../contracts/errors.ts";
import type { CliContext } from "../../contracts/feature.ts";
import { chatName } from "../../contracts/mailbox.ts";
import { describeIssues } from "../../kit/parse.ts";
import { reachDaemon } from "../dial-daemon.ts";
import { chatThroughPipe } from "./piped.ts";
import { TerminalChat } from "./terminal.ts";

/** `paw chat`: a conversation at a terminal, and otherwise the replies to `words` or to each line of the input. */
export async function chat({ args: words, flags }: Pick<CliContext, "args" | "flags">): Promise<undefined> {
  const name = String(flags.chat ?? "terminal");
  const parsed = chatName.safeParse(name);
  if (!parsed.success) throw new CommandError(`--chat ${describeIssues(parsed.error)}.`, EXIT.usage);
  const home = homeOf(process.env);
  (await reachDaemon(home)).on("error", () => {}).close();
  const interactive = process.stdin.isTTY && process.stdout.isTTY && !words.includes("-") && !flags.json;
  if (interactive) await new TerminalChat(home, name).run(words.join(" "));
  else await chatThroughPipe(home, name, words, flags.json === true);
}
