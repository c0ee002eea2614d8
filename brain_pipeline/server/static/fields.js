// Forms whose values live in the address, and their fields.

import { go, link } from "./address.js";
import { brain, get } from "./api.js";
import { fill, h } from "./dom.js";

const TYPING_MS = 900;
const SUGGESTIONS = 12;
let lists = 0;

/** It applies itself when a field changes. `kept` are values of the address that have no field. */
export function filters(view, kept, ...controls) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(link(view, { ...kept, ...Object.fromEntries(new FormData(form)) }));
  };
  const onchange = ({ target }) => (target.options || target.list) && form.requestSubmit();
  const form = h("form.filters", { role: "search", onsubmit, onchange }, controls, h("button", { hidden: true }));
  return form;
}

/** On a phone, the labelled fields after this button wait behind it, unless one `isSet`. */
export function unfold(isSet) {
  const onclick = ({ target }) => {
    target.ariaExpanded = "true";
    target.form.querySelector("select, input").focus();
  };
  return h("button.unfold", { type: "button", "aria-expanded": String(Boolean(isSet)), onclick }, "Filter…");
}

export const labelled = (label, field) => h("label.field", h("span", label), field);

/** `options` maps each value to its words. */
export const choice = (name, label, options, value) =>
  h(
    "select",
    { name, "aria-label": label },
    Object.entries(options).map(([key, words]) => h("option", { value: key, selected: key === value }, words)),
  );

export const searchBox = (label, value) =>
  h("input.grow", { type: "search", name: "q", value, placeholder: label, "aria-label": label, dir: "auto", autocomplete: "off" });

/** It submits its form when a day is picked. A typed day changes with each digit, so that waits for a pause. */
export function dayField(name, value) {
  let [timer, isTyped] = [null, false];
  const submit = () => field.isConnected && field.validity.valid && field.form.requestSubmit();
  const onchange = () => {
    clearTimeout(timer);
    if (isTyped) timer = setTimeout(submit, TYPING_MS);
    else submit();
  };
  const onkeydown = ({ key }) => {
    isTyped = true;
    if (key === "Enter") clearTimeout(timer);
  };
  const field = h("input", { type: "date", name, value, min: "1000-01-01", max: "9999-12-31", onchange, onkeydown, onpointerdown: () => (isTyped = false) });
  return field;
}

/** A field that suggests the names of nodes: of people, or else of any thing. */
export function nodeField(name, value, { people = false, placeholder } = {}) {
  const list = h("datalist", { id: `names-${++lists}` });
  const types = brain.node_types ?? [];
  const suggest = async () => {
    const q = field.value;
    const type = people && types.includes("Person") ? "Person" : types.join();
    // The field works without suggestions, and the status light says if the server is down.
    const { items } = await get("graph/nodes", { q, type, limit: SUGGESTIONS }).catch(() => ({ items: [] }));
    if (q === field.value) fill(list, items.map((node) => h("option", { value: node.name })));
  };
  const field = h("input", { name, value, placeholder, list: list.id, dir: "auto", autocomplete: "off", onfocus: suggest, oninput: suggest });
  return [field, list];
}
