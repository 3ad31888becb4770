// What Discord's REST API refuses.
export class ApiError extends Error {
  constructor(status, code, message, extra = {}, headers = {}) {
    super(message);
    Object.assign(this, { status, headers, body: { code, message, ...extra } });
  }
}

export const tooManyRequests = (seconds, global = false) =>
  new ApiError(
    429,
    0,
    "You are being rate limited.",
    { retry_after: seconds, global },
    { "retry-after": Math.ceil(seconds) },
  );
export const unavailable = () => new ApiError(503, 0, "Service Unavailable");

function need(holds, field) {
  const errors = { [field]: { _errors: [{ code: "INVALID", message: "This field is not valid." }] } };
  if (!holds) throw new ApiError(400, 50035, "Invalid Form Body", { errors });
}

export const VOICE_MESSAGE = 1 << 13;

const within = (text, least, most) =>
  typeof text === "string" && text.trim().length >= least && [...text].length <= most;

export function checkMessage(
  { content = "", nonce = "", embeds = [], components = [], attachments = [], flags = 0 },
  files,
) {
  need(within(content, 0, 2000) && content.isWellFormed(), "content");
  need(within(nonce, 0, 25), "nonce");
  const fields = embeds.flatMap((embed) => embed.fields);
  need(embeds.length <= 10 && embeds.every((embed) => embed.fields.length <= 25), "embeds");
  need(
    fields.every(({ name, value }) => within(name, 1, 256) && within(value, 1, 1024)),
    "embeds",
  );
  need(fields.map(({ name, value }) => name + value).join("").length <= 6000, "embeds");
  const buttons = components.flatMap((row) => row.components);
  need(components.length <= 5 && components.every((row) => row.type === 1 && row.components.length <= 5), "components");
  need(
    buttons.every(({ label, custom_id }) => within(label, 1, 80) && within(custom_id, 1, 100)),
    "components",
  );
  need(new Set(buttons.map((button) => button.custom_id)).size === buttons.length, "components");
  need(
    attachments.every(({ id }) => files[id]),
    "attachments",
  );
  if (flags & VOICE_MESSAGE) {
    if (content || files.length !== 1 || !files[0].type.startsWith("audio/"))
      throw new ApiError(400, 50160, "One audio file");
    if (!attachments[0].duration_secs || !attachments[0].waveform) throw new ApiError(400, 50161, "No metadata");
  }
  if (files.some(({ size }) => size > 10 * 1024 * 1024)) throw new ApiError(413, 40005, "Request entity too large");
  if (!content.trim() && embeds.length + files.length === 0) {
    throw new ApiError(400, 50006, "Cannot send an empty message");
  }
}

export function checkCommands(commands) {
  need(commands.length <= 100, "commands");
  for (const { name, description } of commands.flatMap((command) => [command, ...(command.options ?? [])])) {
    need(/^[-_\p{Ll}\p{N}]{1,32}$/u.test(name), "name");
    need(within(description, 1, 100), "description");
  }
}

/** Who is notified. Without `allowed_mentions`, everyone who is named is. */
export const pingsIn = ({ content = "", allowed_mentions: allowed }) =>
  allowed && !allowed.parse?.length ? [] : (content.match(/@everyone|@here|<@[!&]?\d+>/g) ?? []);

/** A message's words as a reader sees them, without the backslashes that escape markup outside code. */
export const visibleText = ({ content, embeds, flags }) =>
  [content, ...(flags & 4 ? [] : embeds).flatMap(({ fields }) => fields.flatMap(({ name, value }) => [name, value]))]
    .filter(Boolean)
    .join("\n")
    .replace(/```.*?```|\\([^\p{L}\p{N}\s])/gsu, (code, escaped) => escaped ?? code);
