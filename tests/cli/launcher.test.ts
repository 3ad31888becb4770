import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runInNewContext } from "node:vm";
import { expect, it } from "vitest";
import { BIN, Paw } from "../support/paw.ts";

it("has no chunks that import each other in a circle, which would wait for ever", () => {
  const folder = join(dirname(BIN), "chunks");
  const imports = new Map(
    readdirSync(folder).map((name) => [`./${name}`, runInNewContext(readFileSync(join(folder, name), "utf8")).imports]),
  );
  expect(imports.size).toBeGreaterThan(50);
  for (let before = 0; before !== imports.size; ) {
    before = imports.size;
    for (const [name, needs] of imports) if (!needs.some((need) => imports.has(need))) imports.delete(name);
  }
  expect([...imports.keys()]).toEqual([]);
});

it("keeps compiled code for the next start, and replaces what is damaged or stale", async () => {
  const paw = await Paw.start();
  const folder = join(paw.home, "code-cache");
  const restart = async (meanwhile) => {
    await paw.stop();
    meanwhile();
    await paw.start();
  };
  const main = () =>
    join(
      folder,
      readdirSync(folder).find((name) => name.startsWith("main.")),
    );
  const inodes = [];
  await restart(() => inodes.push(statSync(main()).ino));
  await restart(() => {
    inodes.push(statSync(main()).ino);
    writeFileSync(main(), readFileSync(main()).fill(7, 5000, 50_000));
    writeFileSync(join(folder, "of-an-older-paw"), "");
  });
  expect(await paw.ask("hello")).toContain("hello");
  await restart(() => {
    inodes.push(statSync(main()).ino);
    truncateSync(main(), 2);
  });
  expect(await paw.ask("again")).toContain("again");
  expect(inodes.map((inode) => inode === inodes[0])).toEqual([true, true, false]);
  expect(readdirSync(folder)).not.toContain("of-an-older-paw");
});
