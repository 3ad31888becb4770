/** All that is ever shown of a secret. */
export interface SecretInfo {
  name: string;
  /** `HOST` or `HOST:PORT`: where `fetch` may send it. */
  hosts: string[];
  updated_at: number;
}

/** The body of `GET /api/v1/secrets`. */
export interface SecretList {
  /** `in_config`: the config refers to it, so no agent may use it. */
  secrets: (SecretInfo & { in_config: boolean })[];
  /** Why some or all of them cannot be read. */
  problem: string | null;
}

export const SECRETS_PATH = "/api/v1/secrets";
/** Has the daemon take in what the command line changed. */
export const NUDGE_PATH = `${SECRETS_PATH}/refresh`;
