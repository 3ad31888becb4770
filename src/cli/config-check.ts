import { stringify } from "smol-toml";
import { maskAddress } from "../../config/addresses.ts";
import type { Catalog } from "../contracts/catalog.ts";
import type { Printed } from "../contracts/feature.ts";
import { loadFullConfig } from "./full-config.ts";

export async function checkConfig(catalog: Catalog, flag: string | undefined): Promise<Printed> {
  const { config, file, warnings, redactor } = await loadFullConfig(catalog, {
    file: flag,
    env: process.env,
    contactNothing: true,
  });
  for (const warning of warnings) process.stderr.write(`warning: ${warning}\n`);
  const masked = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? redactor.redact(maskAddress(value)) : value;
  const data: unknown = JSON.parse(JSON.stringify(config, masked));
  return { data, text: `# ${file} is valid. With defaults filled in, it reads:\n\n${stringify(data).trim()}` };
}
