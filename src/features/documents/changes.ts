// The ways to change a document. Each is worked out from the version that is current when it commits.
import { RefusedError } from "../../contracts/errors.ts";
import { errorMessage } from "../../kit/errors.ts";
import { onlyMatch } from "../../kit/passage.ts";
import type { Shelf } from "./shelf.ts";
import type { Text, Version } from "./types.ts";

/** What it leaves out stays. With `untrusted`, the text is an earlier version's and has that version's standing. */
export type Change = (current: Version, shelf: Shelf) => Promise<Partial<Text> & { untrusted?: boolean }>;

export const withUnixLines = (text: string): string => text.replace(/\r\n?/g, "\n");

export const edit =
  (before: string, after: string): Change =>
  async ({ content }) => {
    const wanted = withUnixLines(before);
    try {
      const at = onlyMatch(content, wanted);
      return { content: content.slice(0, at) + after + content.slice(at + wanted.length) };
    } catch (error) {
      throw new RefusedError(errorMessage(error), 409);
    }
  };

export const append =
  (text: string): Change =>
  async ({ content }) => ({
    content: content === "" || content.endsWith("\n") ? content + text : `${content}\n${text}`,
  });

/** Only whoever has seen the current version may write over it. */
export const replace =
  (seen: number, text: Partial<Text>): Change =>
  async ({ version }) => {
    if (version === seen) return text;
    throw new RefusedError(`It has changed since version ${seen}. Read it again, and keep what others wrote.`, 409);
  };

export const restore =
  (version: number): Change =>
  async ({ id }, shelf) => {
    const { title, content, untrusted } = await shelf.read(id, version);
    return { title, content, untrusted };
  };
