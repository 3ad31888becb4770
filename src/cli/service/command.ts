import { CommandError, EXIT } from "../../contracts/errors.ts";
import { type Printed, textFlag } from "../../contracts/feature.ts";
import type { Invocation } from "../invocation.ts";
import { installService, uninstallService } from "./install.ts";
import type { Scope } from "./manager.ts";
import { planService } from "./plan.ts";
import { renderUnit } from "./unit.ts";

export async function install({ catalog, file, flags }: Invocation): Promise<Printed> {
  const runAs = textFlag(flags.runAs);
  const wishes = { file, scope: scopeOf(flags), runAs };
  if (runAs !== undefined && wishes.scope === "user") throw new CommandError("--run-as needs --system.", EXIT.usage);
  if (!flags.print)
    return installService(catalog, { ...wishes, force: flags.force === true, start: flags.start !== false });
  const unit = renderUnit((await planService(catalog, wishes)).unit);
  return { text: unit.trimEnd(), data: { scope: wishes.scope, unit } };
}

export const uninstall = ({ flags }: Invocation): Promise<Printed> => uninstallService(scopeOf(flags));

function scopeOf({ user, system }: Invocation["flags"]): Scope {
  if (user && system) throw new CommandError("Give --user or --system, not both.", EXIT.usage);
  if (!user && !system && process.env.SUDO_USER && process.getuid?.() === 0) {
    throw new CommandError("With sudo, add --system. For a unit of your own, leave sudo out.", EXIT.usage);
  }
  return system ? "system" : "user";
}
