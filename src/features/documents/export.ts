import type { Format, Version } from "./types.ts";

interface Exported {
  name: string;
  mime: string;
  text: string;
}

export async function exported(found: Version, format: Format): Promise<Exported> {
  const name = `${found.id}.${format}`;
  if (format === "md") return { name, mime: "text/markdown", text: found.content };
  return { name, mime: "text/html", text: (await import("./html.tsx")).standalone(found) };
}
