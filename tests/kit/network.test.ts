import { expect, it, onTestFinished } from "vitest";
import { Network } from "../../src/kit/network.ts";
import { serve } from "../support/util.ts";

const ADDRESSES = [
  { address: "::1", family: 6 },
  { address: "127.0.0.1", family: 4 },
];

/** Every name is both loopback addresses, IPv6 first. The server listens on the other one alone. */
async function get(family) {
  const { port } = await serve((_, response) => response.end("here"));
  const lookup = (_name, options, answer) => {
    const found = ADDRESSES.filter((each) => !options.family || each.family === options.family);
    setImmediate(() => (options.all ? answer(null, found) : answer(null, found[0].address, found[0].family)));
  };
  const network = new Network({ family, lookup });
  onTestFinished(() => network.close());
  return (await network.request(`http://localhost:${port}/`)).text();
}

it("falls back to IPv4 when IPv6 is dead", async () => {
  expect(await get(undefined)).toBe("here");
});

it("keeps to a family that is forced, and knows that the request never left", async () => {
  expect(await get(4)).toBe("here");
  await expect(get(6)).rejects.toMatchObject({ connected: false });
});

it("sends an address's credentials and query, and takes an IPv6 host out of its brackets", async () => {
  const { port } = await serve(({ url, headers }, response) => response.end(`${url} ${headers.authorization}`));
  const network = new Network({ lookup: () => expect.unreachable("an address needs no lookup") });
  onTestFinished(() => network.close());
  const response = await network.request(`http://me:p%40ss@127.0.0.1:${port}/a?b=c#d`);
  expect(await response.text()).toBe(`/a?b=c Basic ${btoa("me:p@ss")}`);
  await expect(network.request(`http://[::1]:${port}/`)).rejects.toThrow(/cannot reach \[::1\]:\d+ \(E/);
});
