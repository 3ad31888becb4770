import { styleText } from "node:util";
import type { Finding } from "../../contracts/doctor.ts";
import { plural } from "../../kit/text.ts";

const COLOURS = { ok: "green", skip: "gray", warn: "yellow", fail: "red" } as const;

/** What is well comes first, so that what needs doing is nearest the prompt. */
export function report(findings: Finding[]): string {
  const coloured = process.stdout.isTTY && process.stdout.hasColors();
  const mark = ({ level }: Finding): string =>
    coloured ? styleText(COLOURS[level], level.padEnd(4)) : level.padEnd(4);
  const at = (...levels: Finding["level"][]): Finding[] => findings.filter(({ level }) => levels.includes(level));
  const [well, warnings, failures] = [at("ok", "skip"), at("warn"), at("fail")];
  const width = Math.max(...well.map(({ subject }) => subject.length));
  const row = (finding: Finding): string =>
    "fix" in finding
      ? `${mark(finding)}  ${finding.subject}: ${finding.message}\n      Fix: ${finding.fix}`
      : `${mark(finding)}  ${finding.subject.padEnd(width)}  ${finding.message}`;
  const total =
    warnings.length + failures.length === 0
      ? "All is well."
      : `${plural(failures.length, "failure")}, ${plural(warnings.length, "warning")}.`;
  return [well.map(row).join("\n"), ...[...warnings, ...failures].map(row), total].join("\n\n");
}
