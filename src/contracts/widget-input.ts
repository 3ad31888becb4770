// What a tool that fills a widget asks of the model.
import * as z from "zod";
import { parseJson } from "../kit/parse.ts";

/** Models often write JSON as a string. */
export const jsonObject = z.preprocess(
  (value) => (typeof value === "string" ? parseJson(value) : value),
  z.record(z.string(), z.unknown()),
);

export const DATA_SHAPES =
  "status {icon,text,badge}; metric {value,unit,change,trend}; table {columns[],rows[][]}; log {entries[{time,text,level}]}; kv {pairs[{key,value,type}]}";
