const MIB = 1024 * 1024;

/** For a recording, and for whatever a provider or a program makes. */
export const MAX_SOUND_BYTES = 20 * MIB;
export const MAX_GUEST_BYTES = 2 * MIB;
/** Of one message. */
export const MAX_RECORDINGS = 4;
export const MAX_TRANSCRIPT_LENGTH = 50_000;
/** About four minutes, and within every provider's limit. */
export const MAX_SPOKEN_LENGTH = 3500;
/** In the whole daemon. */
export const PROGRAMS_AT_ONCE = 2;

// The spending caps count tokens, so sound that a provider bills by its length is counted as these.
export const TOKENS_A_MINUTE_HEARD = 2000;
export const TOKENS_A_CHARACTER_SPOKEN = 10;
