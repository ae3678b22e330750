// What a visitor does on the site.

import { readFile } from "node:fs/promises";
import { isFirefox } from "./firefox.js";

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export async function enter(field, text) {
  await field.fill(text);
  await field.press("Enter");
}

export const control = (page, path) => page.locator(`[data-path="${path}"]`);

/** Opens the section that holds a control, and gives the control. */
export async function unfold(page, path) {
  await control(page, path).evaluate((row) => row.closest("details")?.setAttribute("open", ""));
  return control(page, path);
}

export const setControl = async (page, path, text) =>
  enter((await unfold(page, path)).getByRole("textbox"), text);

/** Opens the rest of one of the first screen's plots, and gives the plot. */
export async function details(page, view) {
  const plot = page.locator(`figure[data-view=${view}]`);
  const more = plot.getByRole("button", { name: "Details" });
  if ((await more.getAttribute("aria-expanded")) === "false") await more.click();
  return plot;
}

export const setDeadline = async (page, text) =>
  enter((await details(page, "workers")).getByLabel("Deadline"), text);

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

/** The name and the text of the file that this action saves. */
export async function savedBy(page, action) {
  if (!isFirefox) {
    const [download] = await Promise.all([page.waitForEvent("download"), action()]);
    return {
      name: download.suggestedFilename(),
      text: await readFile(await download.path(), "utf8"),
    };
  }
  // The driver is not told of Firefox's downloads, so the file is caught on its way out.
  await page.evaluate(() => {
    const { createObjectURL } = URL;
    const blobs = new Map();
    URL.createObjectURL = (blob) => {
      const address = createObjectURL(blob);
      blobs.set(address, blob);
      return address;
    };
    window.saved = undefined;
    HTMLAnchorElement.prototype.click = async function () {
      window.saved = { name: this.download, text: await blobs.get(this.href).text() };
    };
  });
  await action();
  for (let turn = 0; turn < 600; turn++) {
    const saved = await page.evaluate(() => window.saved);
    if (saved) return saved;
    await page.waitForTimeout(50);
  }
  throw new Error("nothing was saved");
}

export const downloaded = async (page, name) => (await savedBy(page, () => press(page, name))).text;

/** The text that a dialog offers under this label. */
export async function clipping(page, label) {
  const field = page.getByRole("dialog").getByRole("textbox", { name: label });
  await field.waitFor();
  return field.inputValue();
}
