// What the owner can see and change, from the command line or the dashboard.
import type { CliContext } from "../../contracts/feature.ts";
import { finalMessage } from "../../contracts/message.ts";
import { suggestion } from "../../contracts/settings.ts";
import { holdLock, type Tx } from "../../contracts/store.ts";
import { record } from "../audit/api.ts";
import type { AccessList, Person } from "./api.ts";
import { ownerCode } from "./owner-code.ts";
import { allPeople, findPerson, removePerson, savePerson } from "./people.ts";
import { type AccessConfig, channelOf, type settings, USER_FORM } from "./settings.ts";

type Desk = Pick<CliContext<typeof settings>, "config" | "store" | "send">;

export type Change = "approve" | "promote" | "deny" | "remove";

const DONE = { approve: "approved", promote: "promoted", deny: "denied", remove: "removed" };

/** The change cannot be made. The message says why, and what to do instead. */
export class RefusedChange extends Error {}

/** Everyone's access as it is in force now. */
export async function listAccess({ config, store }: Desk): Promise<AccessList> {
  const rows = await allPeople(store);
  const configured = namedInConfig(config);
  const people = new Map<string, Person>();
  for (const { id: user, name, status, changed_at: at } of rows) {
    const lapsed = status === "member" && config.channels[channelOf(user)]?.access === "allowlist";
    people.set(user, { user, name, status: lapsed ? "inactive" : status, source: "paired", at });
  }
  for (const [user, status] of configured) {
    const stored = people.get(user);
    if (stored?.status !== "owner" || status === "owner")
      people.set(user, { user, name: stored?.name ?? "", status, source: "config", at: null });
  }
  return { owner_code: await ownerCode(store, config), people: [...people.values()] };
}

/** Resolves to a sentence that says what now holds. */
export async function changeAccess(desk: Desk, change: Change, user: string, actor: string): Promise<string> {
  const { config, store } = desk;
  if (!USER_FORM.test(user))
    throw new RefusedChange("Name the user as CHANNEL:USER, such as telegram:1001. `paw access list` shows them.");
  const channel = channelOf(user);
  const rules = config.channels[channel];
  const known = await findPerson(store, user);
  if (!rules && !known)
    throw new RefusedChange(
      `There is no channel named ${channel}. ${suggestion(channel, Object.keys(config.channels))}`,
    );
  if ((change === "deny" || change === "remove") && namedInConfig(config).has(user)) {
    throw new RefusedChange(
      `${user} is named in the config. Take them out of owners or allow there, and run: paw reload`,
    );
  }
  if (change === "approve" && rules?.access === "allowlist") {
    throw new RefusedChange(
      `${channel} takes only its allowlist. Add the id to allow under [channels.${channel}], and run: paw reload`,
    );
  }
  return store.write(async (tx) => {
    await holdLock(tx, `access ${user}`);
    const before = (await findPerson(tx, user))?.status ?? "stranger";
    const result = await apply(desk, tx, change, user);
    const after = (await findPerson(tx, user))?.status ?? "stranger";
    const detail = `from ${before} to ${after}`;
    if (after !== before) await record(tx, { kind: "access", action: DONE[change], subject: user, actor, detail });
    return result;
  });
}

async function apply({ send }: Desk, tx: Tx, change: Change, user: string): Promise<string> {
  if (change === "remove") {
    if (!(await removePerson(tx, user)))
      throw new RefusedChange(`${user} is not on the list. \`paw access list\` shows who is.`);
    return `${user} was removed, and is a stranger again.`;
  }
  if (change === "deny") {
    await savePerson(tx, user, "denied");
    return `${user} is denied, and gets no answers.`;
  }
  const before = await findPerson(tx, user);
  if (before?.status === "owner") return `${user} is an owner already.`;
  await savePerson(tx, user, change === "promote" ? "owner" : "member");
  if (before?.status === "pending" && before.private_chat) {
    await send(tx, finalMessage(JSON.parse(before.private_chat), "The owner has let you in. Go ahead and write."));
  }
  return `${user} is now ${change === "promote" ? "an owner" : "a member"}.`;
}

function namedInConfig({ owners, channels }: AccessConfig): Map<string, "owner" | "member"> {
  const members = Object.entries(channels).flatMap(([channel, { allow }]) => allow.map((id) => `${channel}:${id}`));
  return new Map([
    ...members.map((user) => [user, "member"] as const),
    ...owners.map((user) => [user, "owner"] as const),
  ]);
}
