import { catalog } from "./catalog.ts";
import { runCli } from "./cli/shell.ts";

void runCli(catalog, process.argv);
