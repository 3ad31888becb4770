// paw with features that exist only to be tested against.
import { EventEmitter } from "eventemitter3";
import { catalog } from "../../../src/catalog.ts";
import { runCli } from "../../../src/cli/shell.ts";
import { guard, probe } from "./features.ts";

if (process.env.PROBE_MUTE) EventEmitter.prototype.emit = () => false;

void runCli({ ...catalog, features: [...catalog.features, probe, guard("first"), guard("second")] }, process.argv);
