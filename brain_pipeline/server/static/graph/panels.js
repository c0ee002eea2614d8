// What the explorer says beside the drawing: a node, an edge, search results, and the legend.

import { asOf, link, toPage, toWords } from "../address.js";
import { get } from "../api.js";
import { counted, h, number, worded } from "../dom.js";
import { markWrong, nodeCorrections } from "../nodes.js";
import { chip, empty, paged } from "../parts.js";
import { dated } from "../time.js";
import { abridged } from "./labels.js";

const QUOTES = 5;
const MATCHES = 12;

const dot = (colour) => h("i.dot", { "--colour": colour });

const quote = ({ quote: text, path, confidence, source_id: source, chunk_id: chunk, stated_on: day }) =>
  h(
    "blockquote.text",
    { dir: "auto" },
    h("a.quote", { href: toWords(source, chunk, text) }, text ?? h("span.muted", "From the file's name or metadata.")),
    h("cite", day && [dated(day), " · "], `${path} · confidence ${Math.round(confidence * 100)}%`),
  );

const evidence = (id) =>
  paged(QUOTES, (page) => get("graph/evidence", { id, asOf: asOf(), ...page }), ({ items, total }) => [
    h("h3", `Evidence (${number(total)})`),
    items.map(quote),
  ], { key: null });

const entry = (colour, name, note, onclick) =>
  h("li", h("button.entry", { onclick, "aria-label": `${name} ${note}` }, dot(colour), h("span", { dir: "auto", title: name }, abridged(name)), h("span.muted", note)));

export function nodePanel(node, explorer) {
  const edges = explorer.edgesAt(node.id);
  const connection = (edge) => {
    const other = explorer.node(edge.from_node === node.id ? edge.to_node : edge.from_node);
    const arrow = !edge.directed ? "↔" : edge.from_node === node.id ? "→" : "←";
    return entry(explorer.colour(other.type), other.name, `${arrow} ${worded(edge.type).toLowerCase()}`, () => explorer.pick(edge.id));
  };
  const properties = Object.entries(node.properties).map(([name, value]) =>
    h("div", h("dt", name), h("dd", typeof value === "string" ? value : JSON.stringify(value))),
  );
  return [
    h("div.row.spread.unwrapped", h("h2", { dir: "auto" }, node.name), nodeCorrections(node)),
    h("div.row.small", chip([dot(explorer.colour(node.type)), node.type]), node.low_confidence && chip("low confidence", "warning"), h("span.muted", `${number(edges.length)} of ${counted(node.degree, "edge")} drawn`)),
    node.aliases.length > 0 && h("p.muted.small", `Also: ${node.aliases.slice(0, 10).join(", ")}`),
    properties.length > 0 && h("dl.small", properties),
    h(
      "div.row.small",
      edges.length < node.degree && h("button.primary", { onclick: () => explorer.expand(node) }, "Expand"),
      h("button", { onclick: () => explorer.startAt(node.id) }, "Start from here"),
      h("a", { href: toPage(node.id) }, "Page"),
      h("a", { href: link("history", { id: node.id }) }, "History"),
    ),
    edges.length > 0 && [h("h3", "Edges"), h("ul.entries.short", edges.map(connection))],
    evidence(node.id),
  ];
}

export function edgePanel(edge, explorer) {
  const end = (id) => h("button.end", { dir: "auto", onclick: () => explorer.pick(id) }, explorer.node(id).name);
  return [h("h2", end(edge.from_node), " ", chip(`${worded(edge.type).toLowerCase()} ${edge.directed ? "→" : "↔"}`, "accent"), " ", end(edge.to_node)), h("div.row.small", markWrong(edge.id, "this edge")), evidence(edge.id)];
}

export const matchesPanel = (q, explorer) =>
  paged(MATCHES, (page) => get("graph/nodes", { q, type: explorer.types().join(), asOf: asOf(), ...page }), ({ items, total }) =>
    total
      ? [
          h("h2", counted(total, "match", "matches")),
          h("ul.entries", items.map((node) => entry(explorer.colour(node.type), node.name, `${node.type} · ${number(node.degree)}`, () => explorer.startAt(node.id)))),
        ]
      : empty("No node has that name", "Try a part of it, or tick more types."),
    { key: null },
  );

export const hintPanel = () =>
  empty("Pick a node or an edge", "Click one for the quotes behind it. Double-click a node for its neighbours. Drag to move, and scroll to zoom.");

/** Each type with how many of it are drawn, and how many the whole graph has. */
export function legend(totals, drawn, explorer) {
  const item = ([type, total]) =>
    h(
      "label",
      { "--colour": explorer.colour(type) },
      h("input", { type: "checkbox", value: type, checked: !explorer.hidden.has(type), onchange: () => explorer.toggle(type) }),
      type,
      h("span.muted", `${number(drawn.filter((node) => node.type === type).length)} of ${number(total)}`),
    );
  return Object.entries(totals).map(item);
}
