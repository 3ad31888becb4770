import { homeOf } from "../../../config/locate.ts";
import { sandboxFor } from "../../../config/sandbox.ts";
import type { Catalog } from "../../contracts/catalog.ts";
import { explain, type Finding, fail, skip } from "../../contracts/doctor.ts";
import { CommandError } from "../../contracts/errors.ts";
import { errorMessage } from "../../kit/errors.ts";
import { Network } from "../../kit/network.ts";
import { Progress } from "../../kit/progress.ts";
import { Redactor } from "../../kit/redactor.ts";
import { oneLine } from "../../kit/text.ts";
import { MINUTE, withDeadline } from "../../kit/time.ts";
import type { Invocation } from "../invocation.ts";
import { examineService } from "../service/doctor.ts";
import { examineConfig, examineExposure, type Options } from "./config.ts";
import { examineAgents, examineChannels, examineProviders } from "./connections.ts";
import { examineDaemon } from "./daemon.ts";
import { examineDatabase } from "./database.ts";
import { examineDisk, examineHome, examineNode, examineSandbox } from "./machine.ts";
import { report } from "./report.ts";

/** Resolves to its findings. Checks run side by side, and are shown in the order in which they were listed. */
type Check = [subject: string, run: (signal: AbortSignal) => Finding[] | Promise<Finding[]>];

const MAX_TEXT_LENGTH = 1000;

export async function doctor({ catalog, file, flags }: Invocation): Promise<undefined> {
  const progress = new Progress();
  const redactor = new Redactor();
  const safe = (text: string): string => oneLine(redactor.redact(text), MAX_TEXT_LENGTH);
  const found = await examine(catalog, { file, offline: flags.offline === true, redactor }, progress).finally(() =>
    progress.clear(),
  );
  const findings = found.map((finding) => ({
    ...finding,
    subject: safe(finding.subject),
    message: safe(finding.message),
    ...("fix" in finding && { fix: safe(finding.fix) }),
  }));
  const healthy = findings.every(({ level }) => level !== "fail");
  process.stdout.write(`${flags.json ? JSON.stringify({ ok: healthy, findings }, null, 2) : report(findings)}\n`);
  if (!healthy) throw new CommandError("Mend what failed, and run `paw doctor` again.");
}

async function examine(catalog: Catalog, options: Options, progress: Progress): Promise<Finding[]> {
  const home = homeOf(process.env);
  progress.show("Checking the database");
  const database = await examineDatabase(catalog, home, options);
  const { findings, loaded, whole } = await examineConfig(catalog, options, database.opened);
  const network = options.offline ? undefined : new Network(loaded?.config.network);
  const checks: Check[] = [
    ["config", () => findings],
    ["node", examineNode],
    ["home", () => examineHome(home)],
    ["disk", () => examineDisk(home)],
    ["database", () => database.findings],
    ["daemon", () => examineDaemon(home, loaded?.config.server)],
    ["service", () => examineService(home)],
  ];
  if (loaded) {
    const { config, file: configFile, environment } = loaded;
    const sandbox = sandboxFor(loaded, process.env);
    const { adapters } = catalog;
    const context = { adapters, config, configFile, home, environment, sandbox, store: database.current, network };
    const why = network ? "the config must load first" : "--offline";
    const connections: Check[] =
      network && whole
        ? [
            ["channels", () => examineChannels(catalog, config, network)],
            ["models", () => examineProviders(catalog, loaded, network)],
          ]
        : [["keys", () => [skip("keys", `no channel or provider was tried: ${why}`)]]];
    checks.push(
      ...connections,
      ["agents", () => examineAgents(catalog, loaded)],
      ["sandbox", () => examineSandbox(config, sandbox)],
      ["server", () => examineExposure(loaded)],
      ...catalog.features.flatMap(({ name, doctor }): Check[] =>
        doctor ? [[name, (signal) => doctor({ ...context, signal })]] : [],
      ),
    );
  } else checks.push(["the rest", () => [skip("the rest", "keys and risky settings wait for a config that loads")]]);
  return runAll(checks, progress).finally(() => Promise.all([network?.close(), database.opened?.close()]));
}

/** A check that throws or hangs is a failure of its own, and costs the others nothing. */
async function runAll(checks: Check[], progress: Progress): Promise<Finding[]> {
  const waiting = new Set(checks);
  const show = (): void => {
    const [first] = waiting;
    if (first) progress.show(`Checking ${first[0]}`, 1 - waiting.size / checks.length);
  };
  const results = checks.map(async (check) => {
    const [subject, run] = check;
    const findings = await withDeadline(2 * MINUTE, undefined, async (signal) => run(signal)).catch((error) => [
      fail(subject, ...explain(errorMessage(error), "Mend that, since it kept this check from running.")),
    ]);
    waiting.delete(check);
    show();
    return findings;
  });
  return (await Promise.all(results)).flat();
}
