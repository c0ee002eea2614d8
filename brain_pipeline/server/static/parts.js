// What the views share: loading, empty and error states, paging, filters and actions.

import { fill, h, link, number, sentence } from "./dom.js";

const TOAST_MS = 6000;
let toastTimer;

export const heading = (title, lead, ...actions) =>
  h("div.heading", h("div", h("h1", title), h("p.muted", lead)), h("div.row", actions));

export const empty = (title, hint) => h("div.empty", h("strong", title), h("p", message(hint)));
export const notice = (text) => h("p.notice", message(text));
export const chip = (text, tone) => h(tone ? `span.chip.${tone}` : "span.chip", text);
export const userText = (text) => h("p.text", { dir: "auto" }, text);

/** The server's messages put commands in backticks. */
export const withCode = (text) => text.split("`").map((part, place) => (place % 2 ? h("code", part) : part));
export const message = (text) => withCode(sentence(text));

export function toast(text, isError = false) {
  const place = document.getElementById("toast");
  fill(place, h(isError ? "p.bad" : "p", message(text)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(place), isError ? 3 * TOAST_MS : TOAST_MS);
}

/** An element that shows what `load` returns. Its `reload` asks again; of two loads, the later one wins. */
export function loaded(load) {
  const place = h("div.stack", { tabindex: -1 });
  let latest = 0;
  place.reload = async () => {
    const turn = ++latest;
    place.setAttribute("aria-busy", "true");
    if (!place.firstChild) fill(place, h("p.loading", { role: "status" }, "Loading…"));
    const content = await load(place.reload).catch((error) =>
      h("div.failure", { role: "alert" }, h("p", message(error.message)), h("button", { onclick: place.reload }, "Try again")),
    );
    if (turn !== latest) return;
    const hadFocus = place.contains(document.activeElement);
    fill(place, content).removeAttribute("aria-busy");
    if (hadFocus) place.focus({ preventScroll: true });
  };
  place.reload();
  return place;
}

/** A list in pages. `fetchPage` takes a limit and an offset; `show` takes a page and the function that reloads it. */
export function paged(limit, fetchPage, show) {
  let offset = 0;
  const place = loaded(async (reload) => {
    let page = await fetchPage({ limit, offset });
    if (offset && offset >= page.total) {
      offset = Math.max(0, Math.ceil(page.total / limit) - 1) * limit;
      page = await fetchPage({ limit, offset });
    }
    const turn = (label, to) => {
      const onclick = async () => {
        offset = to;
        await reload();
        place.scrollIntoView({ block: "start" });
      };
      return h("button", { disabled: to < 0 || to >= page.total, onclick }, label);
    };
    const range = `${number(offset + 1)}–${number(Math.min(offset + limit, page.total))} of ${number(page.total)}`;
    const pager = h("div.row.pager", turn("Previous", offset - limit), h("span.muted", range), turn("Next", offset + limit));
    return [show(page, reload), page.total > limit && pager];
  });
  return place;
}

/** A button that runs `work` once at a time, and shows what it returns or throws. It keeps the keyboard's focus.
 * `confirm` is a question to ask first, or a function that fetches one. */
export function action(label, work, { tone, name, confirm } = {}) {
  const onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      if (confirm && !(await confirmed(confirm.call ? await confirm() : h("p", confirm), label))) return;
      const outcome = await work();
      if (outcome) toast(outcome);
    } catch (error) {
      toast(error.message, true);
    } finally {
      button.ariaBusy = null;
    }
  };
  const button = h(tone ? `button.${tone}` : "button", { type: "button", "aria-label": name, onclick }, label);
  return button;
}

function confirmed(question, label) {
  return new Promise((resolve) => {
    const answer = (isAgreed) => () => {
      dialog.close();
      dialog.remove();
      resolve(isAgreed);
    };
    const dialog = h(
      "dialog",
      { "aria-label": label, oncancel: answer(false) },
      question,
      h("div.row", h("button", { onclick: answer(false) }, "Cancel"), h("button.danger", { onclick: answer(true) }, label)),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** A form whose values live in the address, so that a result can be bookmarked and Back works. */
export function filters(view, ...controls) {
  const apply = () => {
    const address = link(view, Object.fromEntries(new FormData(form)));
    if (address === location.hash) dispatchEvent(new Event("hashchange"));
    else location.hash = address;
  };
  const onsubmit = (event) => {
    event.preventDefault();
    apply();
  };
  const form = h("form.row", { role: "search", onsubmit, onchange: ({ target }) => target.options && apply() }, controls);
  return form;
}

/** `options` maps each value to its words. */
export const choice = (name, label, options, value) =>
  h(
    "select",
    { name, "aria-label": label },
    Object.entries(options).map(([key, words]) => h("option", { value: key, selected: key === value }, words)),
  );

export const searchBox = (label, value) =>
  h("input.grow", { type: "search", name: "q", value, placeholder: label, "aria-label": label, dir: "auto", autocomplete: "off" });
