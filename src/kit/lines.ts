const NEWLINE = 0x0a;

/** The lines of a stream, cut at "\n" alone, or at the byte `ending`. One of more than `maxBytes` is never held, and comes as `undefined`. */
export async function* boundedLines(
  stream: AsyncIterable<Buffer>,
  maxBytes: number,
  ending = NEWLINE,
): AsyncIterable<string | undefined> {
  let parts: Buffer[] = [];
  let size = 0;
  const add = (part: Buffer): void => {
    size += part.length;
    if (size <= maxBytes) parts.push(part);
  };
  const take = (): string | undefined => {
    const line = size <= maxBytes ? Buffer.concat(parts).toString() : undefined;
    [parts, size] = [[], 0];
    return line;
  };
  for await (let chunk of stream) {
    for (let end = chunk.indexOf(ending); end >= 0; end = chunk.indexOf(ending)) {
      add(chunk.subarray(0, end));
      yield take();
      chunk = chunk.subarray(end + 1);
    }
    add(chunk);
  }
  if (size > 0) yield take();
}
