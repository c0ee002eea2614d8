// What the views share: headings, messages, and lists that load and come in pages.

import { changed, current, go } from "./address.js";
import { brain } from "./api.js";
import { fill, h, number, sentence } from "./dom.js";

const loading = new Set();

export const heading = (title, lead, ...actions) =>
  h("div.heading", h("div", h("h1", { dir: "auto" }, title), h("p.muted", lead)), h("div.row", actions));

export const empty = (title, hint, ...more) => h("div.empty", h("strong", title), hint && h("p", message(hint)), more);
export const notice = (text, ...more) => h("div.notice", h("p", message(text), " ", more));
export const chip = (text, tone) => h(tone ? `span.chip.${tone}` : "span.chip", text);
export const userText = (text) => h("p.text", { dir: "auto" }, text);
export const setTitle = (title) => (document.title = `${title} · ${brain.name ?? "Second brain"}`);

/** Small facts in one line, with dots between them. */
export const details = (...parts) => h("p.details", parts.filter(Boolean).map((part) => h("span", part)));

/** `tabs` are triples of a label, an address and whether it is the current one. */
export const tabs = (label, all) =>
  h("div.tabs", { role: "group", "aria-label": label }, all.filter(Boolean).map(([words, href, isOn]) => h("a", { href, "aria-current": isOn && "true" }, words)));

/** Code. A command of ours is given the brain's folder, so that it works wherever it is pasted. */
export function code(text) {
  const lacksBrain = brain.path && /^brain (?!init|list|serve|ui|hook)[a-z]/.test(text) && !text.includes(" --brain ");
  const folder = /^[\w@%+=:,./-]+$/.test(brain.path) ? brain.path : `'${brain.path?.replaceAll("'", `'"'"'`)}'`;
  return h("code", lacksBrain ? `${text} --brain ${folder}` : text);
}

/** The server's messages put commands in backticks. */
export const withCode = (text) => text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? code(part) : part));
export const message = (text) => withCode(sentence(text));

/** An element that shows what `load` returns. Its `reload` asks again; of two loads, the later one wins. */
export function loaded(load) {
  const place = h("div.stack.loaded", { tabindex: -1 });
  const items = () => [...place.querySelectorAll("[data-item]")];
  let latest = 0;
  const show = async () => {
    const turn = ++latest;
    place.setAttribute("aria-busy", "true");
    if (!place.firstChild) fill(place, h("p.loading", { role: "status" }, "Loading…"));
    const content = await load(place.reload).catch((error) =>
      h("div.failure", { role: "alert" }, h("p", message(error.message)), h("button", { onclick: place.reload }, "Try again")),
    );
    if (turn !== latest) return;
    const hadFocus = place.contains(document.activeElement);
    const focused = items().findIndex((item) => item.contains(document.activeElement));
    fill(place, content).removeAttribute("aria-busy");
    // The keyboard stays where it was: on this item, or on the one that took its place.
    if (hadFocus) (items()[Math.min(focused, items().length - 1)] ?? place).focus({ preventScroll: true });
  };
  place.reload = () => {
    const shown = show().finally(() => loading.delete(shown));
    loading.add(shown);
    return shown;
  };
  place.reload();
  return place;
}

/** Resolves when nothing is loading any more. */
export async function settled() {
  while (loading.size) await Promise.all(loading);
}

/** Loads the view's data again, and leaves its controls alone. */
export const refresh = () => Promise.all([...document.querySelectorAll("main > .loaded")].map((place) => place.reload()));

/** A list in pages. `fetchPage` takes a limit and an offset; `show` takes a page.
 * Its number is kept in the address under `key`. A list in a panel has none. */
export function paged(limit, fetchPage, show, { key = "page", unit = "" } = {}) {
  let offset = limit * Math.max(0, (key && Number.parseInt(current().params[key]) - 1) || 0);
  const place = loaded(async (reload) => {
    let page = await fetchPage({ limit, offset });
    if (offset && offset >= page.total) {
      offset = Math.max(0, Math.ceil(page.total / limit) - 1) * limit;
      page = await fetchPage({ limit, offset });
    }
    const turn = (label, to) => {
      const onclick = async () => {
        if (key) return go(changed({ [key]: to && to / limit + 1 }));
        offset = to;
        await reload();
        place.scrollIntoView({ block: "nearest" });
      };
      return h("button", { disabled: to < 0 || to >= page.total, onclick }, label);
    };
    const range = `${number(offset + 1)}–${number(Math.min(offset + limit, page.total))} of ${number(page.total)} ${unit}`;
    const pager = h("div.row.pager", turn("Previous", offset - limit), h("span.muted", range), turn("Next", offset + limit));
    return [show(page), page.total > limit && pager];
  });
  return place;
}
