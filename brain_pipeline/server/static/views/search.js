import { get } from "../api.js";
import { counted, h, link } from "../dom.js";
import { chip, choice, empty, filters, heading, loaded, notice, searchBox, userText } from "../parts.js";

const MODES = { "": "Automatic", keyword: "Exact words", vector: "By meaning", graph: "Through the graph", wiki: "One entity" };
const RESULTS = 15;
const TOKENS = 6000;

/** The offsets count code points, and JavaScript's strings do not. */
function highlighted({ text, highlights }) {
  const letters = Array.from(text);
  const between = (start, end) => letters.slice(start, end).join("");
  const ends = [0, ...highlights.map(([, end]) => end)];
  return [highlights.map(([start, end], place) => [between(ends[place], start), h("mark", between(start, end))]), between(ends.at(-1))];
}

const citation = (found, place) =>
  h(
    "article.card",
    h(
      "div.row.spread",
      h("h2", { dir: "auto" }, h("span.muted", `${place + 1}. `), found.title),
      found.node_id && h("a.small", { href: link("graph", { node: found.node_id }) }, "Show in the graph"),
    ),
    h("blockquote.text", { dir: "auto" }, highlighted(found)),
    h("p.muted.small", found.origin === "file" ? [found.path, found.locator !== found.title && found.locator].filter(Boolean).join(" · ") : chip(found.origin)),
  );

const entities = (label, list) =>
  list.length > 0 &&
  h("div.row", h("span.muted.small", label), list.slice(0, 8).map(({ id, name }) => h("a.chip", { href: link("graph", { node: id }) }, name)));

async function results(q, mode) {
  const found = await get("query", { q, mode, k: RESULTS, budget: TOKENS, highlight: true });
  return [
    found.warnings.map(notice),
    found.answer && h("section.card", h("h2", "Answer"), userText(found.answer)),
    entities("Named", found.entities),
    entities("Related", found.related),
    found.citations.length
      ? [h("p.muted.small", { role: "status" }, `${counted(found.citations.length, "passage")}, by ${found.strategy} search`), found.citations.map(citation)]
      : empty("Nothing was found", found.message ?? "Try other words."),
  ];
}

export function search({ q = "", mode }) {
  const box = searchBox("Ask a question, or type some words", q);
  box.dataset.first = "";
  return [
    heading("Search", "Passages from your documents and memories, quoted as they stand."),
    filters("search", box, choice("mode", "Mode", MODES, mode), h("button.primary", "Search")),
    q.trim() ? loaded(() => results(q, mode)) : empty("What do you want to know?", "Press `/` on any view to start a search."),
  ];
}
