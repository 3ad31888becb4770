/** Every line is redacted on its way out. */
export interface Log {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

export const SILENT: Log = { debug() {}, info() {}, warn() {}, error() {} };
