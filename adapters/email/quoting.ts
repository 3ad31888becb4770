const WROTE = /^(On|Am|Le|El|Il|Op|Em) .*\b(wrote|schrieb|écrit|escribió|scritto|schreef|escreveu)(?![a-z]).*:$/i;
const DIVIDER =
  /^(-{2,} ?(original message|forwarded message|ursprüngliche nachricht|weitergeleitete nachricht|message d'origine) ?-{2,}|begin forwarded message:)$/i;
const FROM = /^\*{0,2}(From|Von|De|Van|Da) ?:/;
const SENT = /^\*{0,2}(Sent|Date|Gesendet|Datum|Envoyé|Enviado|Verzonden|Inviato) ?:/;
/** No marker is longer, and the patterns need not read all of a line that is. */
const MAX_MARKER_LENGTH = 300;

/**
 * Parts what the sender wrote from the earlier mail below it, and drops the signature. Quotes that the sender answers
 * one by one stay where they are. HTML has lost its quote marks but for the first, so there all that follows is earlier.
 */
export function splitQuoted(text: string, fromHtml: boolean): { own: string; earlier: string } {
  const lines = text.split("\n");
  const short = lines.map((line) => line.trim().slice(0, MAX_MARKER_LENGTH));
  const signature = lines.lastIndexOf("-- ");
  const body = signature < 0 ? short : short.slice(0, signature);
  const tail = body.findLastIndex((line) => line !== "" && !line.startsWith(">")) + 1;

  const start = short.findIndex((line, at) => {
    if (DIVIDER.test(line)) return true;
    if (FROM.test(line)) return short.slice(at + 1, at + 4).some((next) => SENT.test(next));
    // Clients wrap a long attribution.
    const length = WROTE.test(line) ? 1 : WROTE.test(`${line} ${short[at + 1]}`) ? 2 : 0;
    if (length === 0) return at >= tail && line.startsWith(">");
    const isMarked = short.slice(at + length, at + length + 2).some((next) => next.startsWith(">"));
    return fromHtml || !isMarked || at + length >= tail;
  });
  const own = lines.slice(0, start < 0 ? undefined : start);
  const end = own.indexOf("-- ");
  return {
    own: own
      .slice(0, end < 0 ? undefined : end)
      .join("\n")
      .trim()
      .replace(/\n_{10,200}$/, "")
      .trim(),
    earlier: start < 0 ? "" : lines.slice(start).join("\n").trim(),
  };
}

/** Whether an earlier mail was forwarded, or its opening lines name an author with another address than this. */
export function isFromAnother(earlier: string, address: string): boolean {
  if (/^.{0,30}(forwarded|weitergeleitete) /i.test(earlier)) return true;
  const opening = earlier.split("\n", 2).filter((line) => !line.startsWith(">"));
  return opening.some((line) => line.includes("@") && !line.toLowerCase().includes(address.toLowerCase()));
}
