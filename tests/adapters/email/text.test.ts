import { expect, it } from "vitest";
import { splitQuoted } from "../../../adapters/email/quoting.ts";
import { isVouchedFor } from "../../../adapters/email/vouch.ts";
import { serverOf } from "../../../src/contracts/mail/account.ts";

it.each([
  [true, "mx.test; dmarc=pass header.from=a.test"],
  [true, 'MX.test 1; dkim=pass (2048-bit key; unprotected) header.d=a.test header.b="x/y+z"'],
  [true, "mx.test; spf=pass (mx.test: domain of b@c.test (so) is fine); dmarc=pass (p=NONE) header.from=A.test"],
  [true, "mx.test; dmarc=none header.from=a.test; dkim=pass header.i=@a.test"],
  [false, "other.test; dmarc=pass header.from=a.test"],
  [false, "mx.test.other.test; dmarc=pass header.from=a.test"],
  [false, "mx.test; dmarc=pass header.from=a.test.other.test"],
  [false, "mx.test; dkim=pass header.d=other.test"],
  [false, "mx.test; spf=pass smtp.mailfrom=a.test"],
  [false, "mx.test; dkim=pass header.d=a.test; dmarc=fail header.from=a.test"],
  [false, "mx.test; spf=fail (; dmarc=pass header.from=a.test )"],
  [false, 'mx.test; spf=pass smtp.mailfrom="; dmarc=pass header.from=a.test "@other.test'],
  [false, 'mx.test; spf=pass (of "a); dmarc=pass header.from=a.test ("@other.test)'],
  [false, "mx.test; none"],
])("vouches for ann@a.test (%s) on %s", (expected, header) => {
  expect(isVouchedFor("ann@a.test", [header], "mx.test")).toBe(expected);
});

it("believes only the top header, and none without a trusted server", () => {
  const pass = "mx.test; dmarc=pass header.from=a.test";
  expect(isVouchedFor("ann@a.test", ["mx.test; none", pass], "mx.test")).toBe(false);
  expect(isVouchedFor("ann@a.test", [pass], undefined)).toBe(false);
});

it.each([
  ["an attribution", "Yes.\n\nOn Mon, 1 Jan 2024, paw <p@h.test> wrote:\n> old\n> older"],
  ["a wrapped one", "Yes.\n\nOn Mon, 1 Jan 2024 at 10:00, paw <\np@h.test> wrote:\n\n> old"],
  ["a German one", "Yes.\n\nAm 01.01.24 um 10:00 schrieb paw:\n> old"],
  ["Outlook's block", "Yes.\n\n________________________________\nFrom: paw\nSent: Monday\nTo: Ann\n\nold"],
  ["a divider", "Yes.\n-----Original Message-----\nold"],
  ["bare quotes", "Yes.\n\n> old\n"],
  ["a signature above", "Yes.\n-- \nAnn\n\nOn Monday paw wrote:\n> old"],
  ["a signature below", "Yes.\n\nOn Monday paw wrote:\n> old\n\n-- \nAnn"],
])("trims history after %s", (_what, text) => {
  expect(splitQuoted(text, false)).toEqual({ own: "Yes.", earlier: expect.stringContaining("old") });
});

it.each([
  "On Monday paw wrote:\n> Tea?\nYes.\n> Cake?\nNo.",
  "> Tea?\n\nYes.",
  "From: Berlin\nTo: Paris\nFind a train.",
])("keeps all of %j", (text) => expect(splitQuoted(text, false)).toEqual({ own: text, earlier: "" }));

it.each([
  ["imap.a.test", undefined, 993, "tls"],
  ["imap.a.test:143", undefined, 143, "starttls"],
  ["imaps://imap.a.test:1993", undefined, 1993, "tls"],
  ["127.0.0.1.a.test:143", undefined, 143, "starttls"],
  ["imap.a.test:143", false, 143, "none"],
  ["localhost:1143", undefined, 1143, "none"],
  ["[::1]:1143", true, 1143, "starttls"],
])("reads %s with tls = %s as port %i and %s", (imap, tls, port, security) => {
  expect(serverOf({ imap, tls }, "imap")).toMatchObject({ port, security });
});
