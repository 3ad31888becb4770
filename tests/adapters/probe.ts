import * as z from "zod";
import { catalog } from "../../src/catalog.ts";
import { probe } from "../../src/contracts/probe.ts";
import { Network } from "../../src/kit/network.ts";

/** `table` is the channel's table in the config. */
export async function probeChannel(type, table) {
  const adapter = catalog.adapters.find((each) => each.type === type);
  const network = new Network();
  return probe(adapter, z.object(adapter.settings).parse(table), network).finally(() => network.close());
}
