import type { Form, Progress } from "../../contracts/setup/forms.ts";

export const SETUP_PATH = "/api/v1/setup";

/** The body of `GET /api/v1/setup`. */
export interface SetupForms {
  providers: Form[];
  channels: Form[];
}

/** The events of `POST /api/v1/setup/pull`. The last one is `done` or an `error`. */
export type PullEvent = Progress | { done: true } | { error: string };
