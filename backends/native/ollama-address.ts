/** `OLLAMA_HOST` may leave out its scheme, host or port, and may name an address to listen on. */
export function ollamaAddress(setting: string | undefined): string | undefined {
  if (!setting) return undefined;
  const hasScheme = setting.includes("://");
  const authority = setting.replace(/^([\da-f]*:[\da-f]*:[\da-f:]*)$/i, "[$1]").replace(/^:/, "127.0.0.1:");
  const written = hasScheme ? setting : `http://${authority.replace(/^(\[.*\]|[^:/]+)(?=\/|$)/, "$1:11434")}`;
  return written.replace(/\/\/(0\.0\.0\.0|\[::\])(?=[:/]|$)/, "//127.0.0.1");
}
