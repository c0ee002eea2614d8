// The keys that work in every view.

import { ask, complain, undoLast } from "./actions.js";
import { go, link } from "./address.js";
import { h } from "./dom.js";

const main = document.querySelector("main");

function search() {
  const box = main.querySelector("[type=search]");
  if (box) box.focus();
  else go(link("search"));
}

function step(by) {
  const items = [...main.querySelectorAll("[data-item]")];
  const place = items.findLastIndex((item) => item.contains(document.activeElement));
  items[Math.max(0, place + by)]?.focus();
}

export const showKeys = () =>
  ask([h("h2", "Keys"), h("dl", Object.entries(KEYS).map(([key, [words]]) => h("div", h("dt", h("kbd", key)), h("dd", words))))]);

const KEYS = {
  "/": ["Search", search],
  j: ["Go to the next item of a list", () => step(1)],
  k: ["Go to the one before", () => step(-1)],
  Enter: ["Open that item", () => document.activeElement.querySelector("a[data-open]")?.click()],
  u: ["Undo your last change", () => undoLast().catch(complain)],
  "?": ["Show these keys", showKeys],
};

export function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, select, dialog")) return;
  if (!Object.hasOwn(KEYS, key) || (key === "Enter" && !target.matches("[data-item]")) || (key === "u" && event.repeat)) return;
  event.preventDefault();
  KEYS[key][1]();
}
