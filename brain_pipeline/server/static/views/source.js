// The reader: a whole source, opened at the cited words.

import { link, toPage } from "../address.js";
import { get } from "../api.js";
import { counted, h } from "../dom.js";
import { details, empty, heading, loaded, notice, setTitle } from "../parts.js";
import { documentOf } from "../reading/document.js";
import { dated } from "../time.js";

/** A book or a large table comes in parts of so many passages. */
const PASSAGES = 150;
const CONTENTS = { fewest: 3, deepest: 1 };

function contents(headings) {
  const listed = headings.filter(({ depth }) => depth <= CONTENTS.deepest);
  const entry = ({ text, depth, element }) => {
    const onclick = () => {
      element.scrollIntoView();
      element.focus({ preventScroll: true });
    };
    return h("button", { "--depth": depth, dir: "auto", onclick }, text);
  };
  return listed.length >= CONTENTS.fewest && h("aside.contents", { "aria-label": "Contents" }, h("h3", "Contents"), listed.map(entry));
}

export const source = ({ id, chunk, quote, from }) =>
  loaded(async () => {
    const found = await get("source", { id, around: chunk, quote: quote ?? (chunk && " "), offset: from, limit: PASSAGES, annotate: true });
    const { body, headings } = documentOf(found);
    const end = found.offset + found.chunks.length;
    const part = (words, offset) => h("a.button", { href: link("source", { id: found.source_id, from: offset }) }, words);
    const facts = details(found.stated_on && dated(found.stated_on), h("bdi", found.origin === "file" ? found.source_id : found.origin));
    const elsewhere = found.node_id && [h("a.button", { href: toPage(found.node_id) }, "Its page"), h("a.button", { href: link("graph", { node: found.node_id }) }, "Graph")];
    setTitle(found.title);
    return [
      h("div.masthead", heading(found.title, facts, elsewhere)),
      (quote || chunk) && !found.cited && found.status === "ok" && notice("The cited words are no longer in this source. It has changed since."),
      found.warnings.map((warning) => notice(warning)),
      found.status !== "ok" && empty(found.status === "failed" ? "This file could not be read" : "This file was skipped", found.error),
      found.status === "ok" && !found.total && empty("This file has no text"),
      found.total > 0 &&
        h(
          "div.reader",
          h(
            "article.card.prose",
            found.offset > 0 && part(`‹ ${counted(found.offset, "earlier passage")}`, Math.max(0, found.offset - PASSAGES)),
            body,
            end < found.total && part(`${counted(found.total - end, "later passage")} ›`, end),
          ),
          contents(headings),
        ),
    ];
  });
