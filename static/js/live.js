// Keeps a page fresh by changing only what differs, so that scrolling, focus and what is typed stay.
import { Idiomorph } from "../vendor/idiomorph/idiomorph.esm.js";

const REFRESH_MS = 10_000;

/**
 * Fetches a page, and returns its main part.
 * @param {string} address
 * @param {AbortSignal} signal
 */
export async function fetchMain(address, signal) {
  const response = await fetch(address, { signal, headers: { Accept: "text/html" } });
  const main = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  if (!main) throw new Error(`The server answered ${response.status}.`);
  return main;
}

/**
 * Says whether a node may take on the fresh one's content.
 * @param {Node} old
 * @param {Node} fresh
 */
function mayChange(old, fresh) {
  if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) return true;
  if (old.matches(".chart") && fresh.matches(".chart")) {
    Object.assign(old.dataset, fresh.dataset); // its children belong to ECharts
    return false;
  }
  const inUse = old.matches("details[open], form:focus-within, form[data-edited]");
  return !(inUse && old.className === fresh.className);
}

async function refresh() {
  const main = document.querySelector("main[data-live]");
  const offline = document.getElementById("offline");
  if (!main || !offline || document.hidden) return;
  try {
    const fresh = await fetchMain(location.href, AbortSignal.timeout(3 * REFRESH_MS));
    offline.hidden = true;
    if (getSelection()?.isCollapsed === false) return;
    void Idiomorph.morph(main, fresh, { callbacks: { beforeNodeMorphed: mayChange } });
    document.dispatchEvent(new Event("tidemark:changed"));
  } catch {
    offline.hidden = false;
  }
}

export function keepFresh() {
  const again = () => setTimeout(() => void refresh().then(again), REFRESH_MS);
  again();
  document.addEventListener("visibilitychange", () => void refresh());
  document.addEventListener("input", ({ target }) => {
    if (target instanceof Element) target.closest("form")?.setAttribute("data-edited", "");
  });
}
