// A migration that has run on somebody's database never runs again, so a change to it would reach only new ones.
import { expect, it } from "vitest";
import { catalog } from "../../src/catalog.ts";
import { fingerprint } from "../../src/kit/secret.ts";
import { withCore } from "../../src/store/migrate.ts";
import released from "./released.json" with { type: "json" };

/** Comments and layout may change. */
const digest = (migration) => {
  const scripts = typeof migration === "string" ? [migration] : [migration.sqlite, migration.postgres];
  return fingerprint(scripts.join("\n").replace(/--.*/g, "").replace(/\s+/g, "")).slice(0, 12);
};

it("has each migration as it was released. A new one is added to released.json", () => {
  const current = withCore(catalog.features).flatMap(({ name, migrations = [] }) =>
    migrations.map((migration, at) => [`${name} ${at + 1}`, digest(migration)]),
  );
  expect(Object.fromEntries(current)).toEqual(released);
});
