// What a visitor does on the site.

import { readFile } from "node:fs/promises";

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export async function enter(field, text) {
  await field.fill(text);
  await field.press("Enter");
}

export const setControl = (page, path, text) =>
  enter(page.locator(`[data-path="${path}"]`).getByRole("textbox"), text);

/** Does something, and waits for the address to follow. */
export async function addressAfter(page, action) {
  const before = page.url();
  await action();
  await page.waitForURL((address) => address.href !== before, { waitUntil: "commit" });
  return page.url();
}

export async function openFile(page, file) {
  const chooser = page.waitForEvent("filechooser");
  await press(page, "Open…");
  await (await chooser).setFiles(file);
}

export async function downloaded(page, name) {
  const download = page.waitForEvent("download");
  await press(page, name);
  return readFile(await (await download).path(), "utf8");
}

/** The text that a dialog offers under this label. */
export async function clipping(page, label) {
  const field = page.getByRole("dialog").getByRole("textbox", { name: label });
  await field.waitFor();
  return field.inputValue();
}
