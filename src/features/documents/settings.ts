import { integer, table } from "../../contracts/settings.ts";

export const settings = { root: { documents: table({ max_documents: integer(1, 5000).default(500) }).optional() } };

export const toolNames = ["list", "search", "read", "create", "edit", "append", "replace", "restore", "export"].map(
  (name) => `document_${name}`,
);
