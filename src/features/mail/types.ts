export const MAIL_PATH = "/api/v1/mail";

export interface Summary {
  id: string;
  from: string;
  subject: string;
  at: number;
  unread: boolean;
  files: { name: string; size: number }[];
}

export interface Listing {
  folders: string[];
  /** Newest first. */
  mails: Summary[];
  /** How many match in all. */
  total: number;
}

export interface Opened extends Summary {
  to: string;
  cc: string;
  text: string;
}
