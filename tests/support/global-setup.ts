// With PAW_TEST_STORE=postgres, one server for the whole run, on which each `Paw` gets a database.
import { Postgres } from "./postgres.ts";

export default async function setup({ provide }) {
  const engine = process.env.PAW_TEST_STORE || "sqlite";
  if (engine === "sqlite") return undefined;
  if (engine !== "postgres") throw new Error(`PAW_TEST_STORE is "${engine}". Set it to sqlite or postgres.`);
  const postgres = new Postgres();
  await postgres.create();
  provide("postgres", postgres.url);
  return () => postgres.destroy();
}
