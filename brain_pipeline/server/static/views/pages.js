// The wiki: the list of its pages, and one page.

import { compileButton } from "../actions.js";
import { changed, link, toPage, toWords } from "../address.js";
import { brain, get } from "../api.js";
import { counted, h } from "../dom.js";
import { filters, searchBox } from "../fields.js";
import { nodeCorrections, nodeTabs } from "../nodes.js";
import { code, details, empty, heading, loaded, notice, paged, setTitle, tabs } from "../parts.js";
import { webLink } from "../reading/document.js";

const PAGE = 48;
const TAGS = new Set("p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre em strong s br hr table thead tbody tr th td details summary aside".split(" "));
const HOLD_A_QUOTE = ["li", "p", "blockquote", "tr"];

const textOf = (element) => element.children?.map(textOf).join("") ?? (element.tag ? " " : element);

/** `around` is the list item or paragraph that an element stands in, whose words a citation takes to the reader. */
function shown(element, around) {
  if (typeof element === "string") return element;
  const { tag, children = [], link: to, url, tone, start } = element;
  const holder = HOLD_A_QUOTE.includes(tag) && !(tag === "p" && around) ? element : around;
  const content = children.map((child) => shown(child, holder));
  if (url) return webLink(url, content);
  if (to?.chunk_id) return h(/^[\d-]+$/.test(textOf(element)) ? "a.cite.day" : "a.cite", { href: toWords(to.source_id, to.chunk_id, textOf(around ?? element)) }, content);
  if (to) return h("a", { href: to.source_id ? link("source", { id: to.source_id }) : toPage(to.page_id) }, content);
  if (tag === "code") return code(textOf(element));
  const made = h(TAGS.has(tag) ? tag : "span", { class: tag === "li" && /^[☐☑☒]/.test(children[0]) ? "boxed" : tone, start, dir: /^(p|h\d)$/.test(tag) && "auto" }, content);
  return tag === "table" ? h("div.wide", made) : made;
}

export const page = ({ id = "index.md" }) =>
  loaded(async () => {
    const [found, latest] = await Promise.all([get("page", { id, elements: true }), get("corrections", { limit: 1 })]);
    const [first, ...rest] = found.elements;
    const body = first?.tag === "h1" ? rest : found.elements;
    // The heading for a person's own notes ends each page, and says nothing if they wrote none.
    if (body.at(-1)?.tag === "h2") body.pop();
    const title = first?.tag === "h1" ? textOf(first) : found.title;
    const isThing = found.node_id && !found.source_id;
    setTitle(title);
    return [
      heading(title, "", found.source_id && h("a.button", { href: link("source", { id: found.source_id }) }, "Read the source"), isThing && nodeCorrections({ id: found.node_id, name: title, type: found.type })),
      isThing && nodeTabs(found.node_id, "page"),
      latest.items[0]?.is_waiting && notice("Your latest corrections reach the pages with the next compile.", compileButton()),
      h("article.card.prose", body.map((element) => shown(element))),
    ];
  });

const tile = ({ id, name, type, degree }) =>
  h("li", { "data-item": true, tabindex: -1 }, h("a.quote", { href: toPage(id), dir: "auto", "data-open": true }, name), details(type, counted(degree, "link")));

export function pages({ q, type, asOf }) {
  const types = brain.node_types ?? [];
  const fetchPage = (page) => get("graph/nodes", { q, type: type ?? (q ? null : types.join()), asOf, ...page });
  return [
    heading("Pages", "A page for each person, topic and thing, the best connected first.", h("a.button", { href: toPage("index.md") }, "The wiki's index")),
    filters("pages", { type }, searchBox("Find a page by name", q)),
    types.length > 0 && tabs("Type", [["All", changed({ type: null }), !type], ...types.map((name) => [name, changed({ type: name }), name === type])]),
    paged(PAGE, fetchPage, ({ items, total }) => (total ? h("ul.tiles", items.map(tile)) : empty("No page matches", q && "Try a part of the name, or another type."))),
  ];
}
