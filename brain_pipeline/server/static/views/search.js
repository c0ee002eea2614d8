import { get } from "../api.js";
import { counted, h, link } from "../dom.js";
import { excerpt } from "../excerpt.js";
import { action, chip, choice, empty, filters, heading, loaded, notice, searchBox, userText } from "../parts.js";

const MODES = { "": "Automatic", keyword: "Exact words", vector: "By meaning", graph: "Through the graph", wiki: "One entity" };
const RESULTS = 15;
const TOKENS = 6000;

const citation = (found, place) =>
  h(
    "article.card",
    h(
      "div.row.spread",
      h("h2", { dir: "auto" }, h("span.muted", `${place + 1}. `), found.title),
      found.node_id && h("a.small", { href: link("graph", { node: found.node_id }) }, "Show in the graph"),
    ),
    h("blockquote.text", { dir: "auto" }, excerpt(found.text, found.highlights)),
    h("p.muted.small", found.origin === "file" ? [found.path, found.locator !== found.title && found.locator].filter(Boolean).join(" · ") : chip(found.origin)),
  );

/** A document and its subject have one name. */
const onceEach = (list) => list.filter(({ name }, place) => list.findIndex((other) => other.name === name) === place);

const entities = (label, list) =>
  list.length > 0 &&
  h("div.row", h("span.muted.small", label), list.slice(0, 8).map(({ id, name }) => h("a.chip", { href: link("graph", { node: id }) }, name)));

/** An LLM takes time and may cost money, so it is called only at the press of a button. */
function results(q, mode) {
  let answer = false;
  return loaded(async (reload) => {
    const asking = get("query", { q, mode, answer, k: RESULTS, budget: TOKENS, highlight: true });
    const [found, { llm_model: model }] = await Promise.all([asking, get("overview")]);
    const write = () => {
      answer = true;
      return reload();
    };
    const count = h("p.muted.small", { role: "status" }, `${counted(found.citations.length, "passage")}, by ${found.strategy} search`);
    return [
      found.warnings.map(notice),
      found.answer && h("section.card", h("h2", "Answer"), userText(found.answer)),
      entities("Named", found.entities),
      entities("Related", onceEach(found.related)),
      found.citations.length
        ? [h("div.row.spread", count, model && !found.answer && action(`Answer with ${model}`, write)), found.citations.map(citation)]
        : empty("Nothing was found", found.message ?? "Try other words."),
    ];
  });
}

export function search({ q = "", mode }) {
  const box = searchBox("Ask a question, or type some words", q);
  box.dataset.first = "";
  return [
    heading("Search", "Passages from your documents and memories, quoted as they stand."),
    filters("search", box, choice("mode", "Mode", MODES, mode), h("button.primary", "Search")),
    q.trim() ? results(q, mode) : empty("What do you want to know?", "Press `/` on any view to start a search."),
  ];
}
