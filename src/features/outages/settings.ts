import { integer } from "../../contracts/settings.ts";

export const settings = { limits: { channel_down_seconds: integer(0, 86_400).default(120) } };
