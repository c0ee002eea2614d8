import { action, compileButton } from "../actions.js";
import { link, toPage, toWords } from "../address.js";
import { brain, get } from "../api.js";
import { counted, h, sentence } from "../dom.js";
import { bestLine, excerpt } from "../excerpt.js";
import { choice, filters, searchBox } from "../fields.js";
import { chip, details, empty, heading, loaded, notice, userText } from "../parts.js";
import { dated, dayText } from "../time.js";

const MODES = { "": "Automatic", keyword: "Exact words", vector: "By meaning", graph: "Through the graph", wiki: "One entity" };
const RESULTS = 15;

function citation(found) {
  const href = toWords(found.source_id, found.chunk_id, bestLine(found.text, found.highlights));
  const status = found.status && chip(`${sentence(found.status)}${found.closed_on ? ` on ${dayText(found.closed_on)}` : ""}`, found.closed_on ? "warning" : "accent");
  // The passage leads to the reader too, unless the person is selecting its words or unfolding it.
  const onclick = ({ target }) => !target.closest("button") && getSelection().isCollapsed && location.assign(href);
  return h(
    "article.card",
    { "data-item": true, tabindex: -1 },
    h("h2", { dir: "auto" }, h("a", { href, "data-open": true }, found.title)),
    h("blockquote.text.leading", { dir: "auto", onclick }, excerpt(found.text, found.highlights)),
    details(
      status,
      found.stated_on && dated(found.stated_on),
      found.origin === "file" ? h("bdi", found.path) : chip(found.origin),
      found.locator !== found.title && found.locator,
      found.node_id && h("a", { href: link("graph", { node: found.node_id }) }, "Show in the graph"),
    ),
  );
}

/** A document and its subject have one name. */
const onceEach = (list) => list.filter(({ name }, place) => list.findIndex((other) => other.name === name) === place);

const entities = (label, list) =>
  list.length > 0 &&
  h("div.row", h("span.muted.small", label), list.slice(0, 8).map(({ id, name }) => h("a.chip", { href: toPage(id) }, name)));

/** An LLM takes time and may cost money, so it is called only at the press of a button. */
function results(q, mode, asOf) {
  let answer = false;
  return loaded(async (reload) => {
    const found = await get("query", { q, mode, asOf, answer, k: RESULTS, highlight: true });
    const model = brain.llm_model;
    answer = false; // A refresh must not call it again.
    const write = () => {
      answer = true;
      return reload();
    };
    const count = h("p.muted.small", { role: "status" }, `${counted(found.citations.length, "passage")}, by ${found.strategy} search`);
    return [
      found.warnings.map((warning) => notice(warning, warning.includes("`brain compile`") && compileButton())),
      found.answer && h("section.card", h("h2", "Answer"), userText(found.answer)),
      entities("Named", found.entities),
      entities("Related", onceEach(found.related)),
      found.citations.length
        ? [h("div.row.spread", count, model && !found.answer && action(`Answer with ${model}`, write)), found.citations.map(citation)]
        : empty("Nothing was found", found.message ?? "Try other words."),
    ];
  });
}

export function search({ q = "", mode, asOf }) {
  const box = searchBox("Ask a question, or type some words", q);
  box.dataset.first = "";
  return [
    heading("Search", "Passages from your documents and memories, quoted as they stand."),
    filters("search", {}, box, choice("mode", "Mode", MODES, mode), h("button.primary", "Search")),
    q.trim() ? results(q, mode, asOf) : empty("What do you want to know?", "Press `/` on any view to start a search."),
  ];
}
