import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { type Finding, fail, ok, skip, warn } from "../../contracts/doctor.ts";
import { errorMessage } from "../../kit/errors.ts";
import { shellWord } from "../../kit/text.ts";
import { lingers, Manager } from "./manager.ts";
import { commandIn, isUntouched, servesHome } from "./unit.ts";

const SUBJECT = "service";

export async function examineService(home: string): Promise<Finding[]> {
  const units = [new Manager("user"), new Manager("system")].flatMap((manager) => {
    const unit = manager.unit();
    // Where a unit that was written by hand keeps its data cannot be told.
    const isOurs = unit !== undefined && (!isUntouched(unit) || servesHome(unit, home));
    // `SYSTEMD_UNIT_PATH` gives both managers one file.
    const isFor = /^WantedBy=multi-user/m.test(unit ?? "") ? "system" : "user";
    return isOurs && isFor === manager.scope ? { manager, unit } : [];
  });
  if (units.length === 0) return [skip(SUBJECT, "none for this home. `paw service install` starts paw at boot")];
  const findings = (await Promise.all(units.map(({ manager, unit }) => examineUnit(manager, unit)))).flat();
  if (units.length === 1) return findings;
  return [
    ...findings,
    warn(SUBJECT, "there is both a user and a system unit", "Remove one with `paw service uninstall`."),
  ];
}

async function examineUnit(manager: Manager, unit: string): Promise<Finding[]> {
  const findings: Finding[] = [];
  const install = manager.scope === "user" ? "paw service install" : "sudo paw service install --system";
  // A version manager takes the old Node's folder away with an upgrade.
  const gone = isUntouched(unit) && commandIn(unit).find((word) => word.startsWith("/") && !existsSync(word));
  if (gone) findings.push(fail(SUBJECT, `${manager.file} needs ${gone}, which is gone`, install));

  const state = await manager.state().catch(errorMessage);
  if (typeof state === "string") return [...findings, skip(SUBJECT, `systemd cannot be asked about it: ${state}`)];
  const { activity, enabled } = state;
  if (activity === "failed") findings.push(fail(SUBJECT, "it has failed", `The cause is in: ${manager.journal}`));
  else if (activity === "inactive") findings.push(warn(SUBJECT, "it is stopped", manager.advice("start")));
  else if (activity === "activating") {
    findings.push(warn(SUBJECT, "it is starting, or keeps restarting", `If that lasts, read: ${manager.journal}`));
  }
  if (!enabled) findings.push(warn(SUBJECT, "it does not start at boot", manager.advice("enable")));
  const { username } = userInfo();
  if (manager.scope === "user" && !(await lingers(username))) {
    const fix = `sudo loginctl enable-linger ${shellWord(username)}`;
    findings.push(warn(SUBJECT, "lingering is off, so paw stops when you log out", fix));
  }
  return findings.length > 0 ? findings : [ok(SUBJECT, `the ${manager.scope} unit is ${activity}, and starts at boot`)];
}
