// Shows a source's passages as a document, with the cited words marked and the names linked.

import { toPage } from "../address.js";
import { h, sentence } from "../dom.js";
import { blocksOf, grouped } from "./blocks.js";

const WEB = /^(https?:\/\/|mailto:)/i;
const DEEPEST_HEADING = 4;

export const webLink = (href, content) => h("a", { href, target: "_blank", rel: "noreferrer" }, content);

/** What wraps the words of a passage, from the outside in. Each layer lists spans, with the function that wraps one. */
function layersOf(chunk, { cited, annotations }) {
  const span = (wrap) => (each) => ({ start: each.char_start, end: each.char_end, wrap: (content, isEnd) => wrap(content, each, isEnd) });
  const own = (list) => list.filter((each) => each.chunk_id === chunk.chunk_id);
  const marks = (kind) => chunk.marks.filter((mark) => mark.kind === kind);
  const quoted = cited?.chunk_id === chunk.chunk_id ? cited.spans : [];
  const tag = ({ kind, status }) => (["open", "standing"].includes(status) ? sentence(kind) : `${sentence(kind)}, ${status}`);
  const speakers = marks("speaker").filter(({ target, char_start: start }) => Array.from(chunk.text).slice(start).join("").startsWith(`${target}:`));
  return [
    own(annotations.statements).map(span((content, each, isEnd) => h("span.stated", { "data-tag": isEnd && tag(each) }, content))),
    quoted.map(([start, end]) => ({ start, end, wrap: (content) => h("mark", { "data-cited": true, tabindex: -1 }, content) })),
    [
      ...marks("url").filter(({ target }) => WEB.test(target)).map(span((content, { target }) => webLink(target, content))),
      ...marks("link").map(span((content, { target }) => h("a", { href: toPage(target.split("#")[0].split("/").at(-1).replace(/\.md$/, "")) }, content))),
      ...own(annotations.names).map(span((content, name) => h("a.name", { href: toPage(name.node_id) }, content))),
    ],
    [...marks("strong"), ...speakers.map((mark) => ({ ...mark, char_end: mark.char_start + Array.from(mark.target).length + 1 }))].map(span((content) => h("strong", content))),
  ].map((layer) => layer.sort((one, other) => one.start - other.start));
}

function wrapped(letters, start, end, [layer, ...inner]) {
  if (!layer) return letters.slice(start, end).join("");
  const parts = [];
  let done = start;
  for (const span of layer) {
    const [from, to] = [Math.max(span.start, done), Math.min(span.end, end)];
    if (from >= to) continue;
    parts.push(wrapped(letters, done, from, inner), span.wrap(wrapped(letters, from, to, inner), to === span.end));
    done = to;
  }
  return [parts, wrapped(letters, done, end, inner)];
}

/** Where a format has no headings, its pages, slides or hours part the text. */
function dividerAt(chunk, before, first) {
  const place = (each) => each?.locator.replace(/(^|, )(line|row|paragraph|cell)s? [\d-]+$/, "") ?? "";
  return first.kind !== "heading" && place(chunk) !== place(before) && place(chunk);
}

/** Returns the `body`, and its `headings` for a table of contents. */
export function documentOf(source) {
  const { chunks, cited } = source;
  const blocks = chunks.flatMap((chunk, place) => {
    const layers = layersOf(chunk, source);
    const isCited = cited?.chunk_id === chunk.chunk_id && !cited.spans.length;
    return blocksOf(chunk).map((block, number) => ({ ...block, layers, isCited, divider: number === 0 && dividerAt(chunk, chunks[place - 1], block) }));
  });
  const words = (block, { start, end } = block) => wrapped(block.letters, start, end, block.layers);
  const look = (block) => ({ dir: "auto", "data-cited": block.isCited, tabindex: block.isCited && -1 });
  const item = (block) =>
    h("li", { ...look(block), "--depth": block.depth, "data-bullet": block.box ? (block.box === " " ? "☐" : block.box === "-" ? "☒" : "☑") : block.bullet?.replace(/^[-*–]$/, "•") }, words(block));
  const table = ({ blocks: rows, columns }) => {
    const names = columns.map((key) => key.split("\n")[0]);
    const cell = (row, key) => h("td", row.cells.filter((each) => each.key === key).map((each) => words(row, each)));
    const head = names.some(Boolean) && h("thead", h("tr", names.map((name) => h("th", { scope: "col" }, name))));
    return h("div.wide", h("table", head, h("tbody", rows.map((row) => h("tr", look(row), columns.map((key) => cell(row, key)))))));
  };
  const headings = [];
  const element = (group) => {
    const [block] = group.blocks;
    if (group.kind === "item") return h("ul.outline", group.blocks.map(item));
    if (group.kind === "row") return table(group);
    if (group.kind !== "heading") return h(group.kind === "code" ? "pre" : "p", look(block), words(block));
    const made = h(`h${Math.min(DEEPEST_HEADING, block.depth + 2)}`, { ...look(block), tabindex: -1 }, words(block));
    headings.push({ text: block.text, depth: block.depth, element: made });
    return made;
  };
  const body = grouped(blocks).map((group) => [group.blocks[0].divider && h("p.divider", group.blocks[0].divider), element(group)]);
  return { body, headings };
}
