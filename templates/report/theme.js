"use strict";
// The reader's choice of light or dark. It runs in the head, so the other theme never flashes.

const THEME_KEY = "simplebench-theme";
// Where the browser refuses storage, the tab's history entry keeps the choice across a reload.
let themeInHistory = history.state?.theme;

function storedTheme() {
  try {
    return localStorage.getItem(THEME_KEY);
  } catch {
    return null;
  }
}

/** Switch to the other theme. Choosing the system's own makes the page follow the system again. */
function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (style.colorScheme || system) === "dark" ? "light" : "dark";
  style.colorScheme = next === system ? "" : next;
  try {
    localStorage.setItem(THEME_KEY, style.colorScheme);
    themeInHistory = undefined;
  } catch {
    themeInHistory = style.colorScheme;
  }
}

document.documentElement.style.colorScheme = themeInHistory ?? storedTheme() ?? "";
