// What a zod schema takes, key by key and in words.
import * as z from "zod";
import { Secret } from "../../src/kit/secret.ts";
import { code } from "./markdown.ts";

type Json = z.core.JSONSchema.JSONSchema;

export interface Field {
  /** Dotted. `NAME` stands for a key of the user's choice, and `[]` for an item of a list. */
  key: string;
  takes: string;
  required: boolean;
  fallback?: unknown;
  description?: string;
}

export const fieldsOf = (shape: z.core.$ZodShape): Field[] => fieldsIn(jsonOf(z.object(shape)));

export const jsonOf = (schema: z.core.$ZodType): Json =>
  z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      // JSON Schema loses the default, and whether a key is required, where a value is converted first.
      if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
      if (zodSchema instanceof z.ZodObject) {
        jsonSchema.required = Object.keys(zodSchema.shape).filter(
          (key) => !z.safeParse(zodSchema.shape[key], undefined).success,
        );
      }
      if (!(zodSchema instanceof z.ZodPipe)) return;
      if (zodSchema.in instanceof z.ZodUnknown) Object.assign(jsonSchema, jsonOf(zodSchema.out));
      const convertsText = zodSchema.in instanceof z.ZodString && zodSchema.out instanceof z.ZodTransform;
      if (convertsText && z.safeParse(zodSchema.out, "sample").data instanceof Secret) jsonSchema.format = "secret";
    },
  });

const asJson = (schema: unknown): Json => (typeof schema === "object" && schema !== null ? (schema as Json) : {});

export function fieldsIn({ properties = {}, required = [] }: Json, prefix = ""): Field[] {
  return Object.entries(properties).flatMap(([name, property]) => {
    const schema = asJson(property);
    const key = prefix + name;
    const { default: fallback, description } = schema;
    const own = { key, takes: wordsFor(schema), required: required.includes(name), fallback, description };
    const items = fieldsIn(asJson(schema.items), `${key}[].`);
    const inner = [...fieldsIn(schema, `${key}.`), ...fieldsIn(asJson(schema.additionalProperties), `${key}.NAME.`)];
    return inner.length > 0 && !description ? inner : [own, ...inner, ...items];
  });
}

function wordsFor(schema: Json): string {
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (choices) return choices.map((choice) => code(JSON.stringify(choice))).join(", ");
  const options =
    schema.anyOf ?? schema.oneOf ?? (Array.isArray(schema.type) ? schema.type.map((type) => ({ type })) : undefined);
  if (options) return [...new Set(options.map(wordsFor))].join(", or ");
  switch (schema.type) {
    case "string":
      if (schema.format === "secret") return "secret";
      return schema.maxLength ? `text, up to ${figure(schema.maxLength)} characters` : "text";
    case "integer":
      return `whole number${rangeOf(schema)}`;
    case "number":
      return `number${rangeOf(schema)}`;
    case "boolean":
      return "`true`, `false`";
    case "array":
      return `list${schema.maxItems ? ` of up to ${figure(schema.maxItems)}` : ""}: ${wordsFor(asJson(schema.items))}`;
    case "object":
      return asJson(schema.additionalProperties).type
        ? `table: ${wordsFor(asJson(schema.additionalProperties))}`
        : "table";
    default:
      return schema.type ?? "any value";
  }
}

function rangeOf({ minimum, exclusiveMinimum, maximum }: Json): string {
  const isBound = (value: unknown): value is number => Math.abs(Number(value)) < Number.MAX_SAFE_INTEGER;
  if (isBound(minimum) && isBound(maximum)) return `, ${figure(minimum)} to ${figure(maximum)}`;
  return [
    isBound(minimum) ? `, from ${figure(minimum)}` : "",
    isBound(exclusiveMinimum) ? `, over ${figure(exclusiveMinimum)}` : "",
    isBound(maximum) ? `, up to ${figure(maximum)}` : "",
  ].join("");
}

export const figure = (value: number): string => value.toLocaleString("en");
