import { expect, it } from "vitest";
import { MailServer } from "../../support/mail.ts";
import { Paw } from "../../support/paw.ts";
import { needProgram } from "../../support/programs.ts";
import { range, serve } from "../../support/util.ts";
import { accessibilityFaults, button, goTo, PHONE, shows, signIn, useChromium } from "../../web/browser.ts";

needProgram("dovecot");
const visit = useChromium();

it("pages, searches and shows mail as text, and loads nothing that a mail names", async () => {
  const server = await MailServer.start();
  const fetched = [];
  const { url } = await serve((request, response) => response.end(String(fetched.push(request.url))));
  for (const i of range(21))
    await server.deliver({ from: "Ann Lee <ann@sender.test>", results: [], subject: `Note ${i}`, text: "x" });
  const html = `<link rel="stylesheet" href="${url}/a.css"><img src="${url}/a.png"><p>Rent is &lt;b&gt;due&lt;/b&gt;</p><a href="${url}/pay">Pay</a>`;
  await server.deliver({
    from: "desk@sender.test",
    subject: "<i>Invoice</i>",
    html,
    attachments: [{ filename: "bill.pdf", content: "x" }],
  });
  const paw = await Paw.start({ mail: { home: server.config, work: server.config } });
  expect((await fetch(`${paw.url}/api/v1/mail/home`)).status).toBe(401);
  expect((await paw.http("/api/v1/mail/home?offset=x")).status).toBe(400);

  const page = await signIn(visit, paw);
  await page.getByRole("navigation").getByRole("link", { name: "Mail" }).waitFor();
  await goTo(page, "Mail");
  await shows(page, "Note 20");
  await page.setViewportSize(PHONE.viewport);
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(page, "Older").click();
  await shows(page, "Note 0");
  await page.getByRole("searchbox").fill("rent");
  await button(page, "Search").click();
  await page.getByText("<i>Invoice</i>").click();
  const dialog = page.getByRole("dialog");
  await shows(dialog, "Rent is <b>due</b>");
  expect(await dialog.locator("img, a, link, iframe, b, i").count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(fetched).toEqual([]);
});
