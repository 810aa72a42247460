// The theme switch, menus, filters and copy buttons.

const root = document.documentElement;

document.getElementById("theme")?.addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  root.dataset.theme = chosen;
  document.dispatchEvent(new Event("tidemark:changed"));
  try {
    if (chosen === system) localStorage.removeItem("tidemark-theme");
    else localStorage.setItem("tidemark-theme", chosen);
  } catch {
    // Storage is off, and the choice holds for this page only.
  }
});

const myZone = document.getElementById("my-zone");
if (myZone instanceof HTMLAnchorElement) {
  const [address, { timeZone }] = [new URL(myZone.href), Intl.DateTimeFormat().resolvedOptions()];
  address.searchParams.set("tz", timeZone);
  Object.assign(myZone, { href: address.href, textContent: `${timeZone} (this browser)`, hidden: timeZone === "UTC" });
}

/** @param {EventTarget | null} spared a node whose menu stays open */
function closeMenus(spared) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (spared instanceof Node && menu.contains(spared)) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary")?.focus();
    menu.removeAttribute("open");
  }
}

/**
 * Copies the text of the element that a button names, or a link's address.
 * @param {HTMLElement} button
 */
async function copy(button) {
  const source = button.dataset.copy ? document.querySelector(button.dataset.copy) : null;
  const label = button.firstChild;
  try {
    await navigator.clipboard.writeText(button instanceof HTMLAnchorElement ? button.href : (source?.textContent ?? ""));
    if (!label || label.textContent === "Copied") return;
    const before = label.textContent;
    label.textContent = "Copied";
    setTimeout(() => (label.textContent = before), 1500);
  } catch {
    // Without HTTPS there is no clipboard, so the reader is given the thing to copy.
    if (button instanceof HTMLAnchorElement) prompt("The link to this query", button.href);
    else if (source) getSelection()?.selectAllChildren(source);
  }
}

let byPointer = false; // arrow keys change a select at each press, which must not leave the page

document.addEventListener("pointerdown", () => (byPointer = true));
document.addEventListener("keydown", ({ key }) => {
  byPointer = false;
  if (key === "Escape") closeMenus(null);
});
document.addEventListener("change", ({ target }) => {
  if (byPointer && target instanceof HTMLSelectElement) target.form?.requestSubmit();
});
document.addEventListener("formdata", (event) => {
  const { formData } = /** @type {FormDataEvent} */ (event);
  for (const [key, value] of [...formData]) if (value === "") formData.delete(key);
}, true);
document.addEventListener("click", (event) => {
  closeMenus(event.target);
  const button = event.target instanceof Element && event.target.closest("[data-copy]");
  if (button instanceof HTMLElement) {
    event.preventDefault();
    void copy(button);
  }
});
