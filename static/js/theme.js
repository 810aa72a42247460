// Runs before the page is painted, so that a reader who chose a theme never sees the other.
"use strict";

document.documentElement.classList.add("scripted");
try {
  const chosen = localStorage.getItem("tidemark-theme");
  if (chosen) document.documentElement.dataset.theme = chosen;
} catch {
  // Storage is off, and the system's theme holds.
}
