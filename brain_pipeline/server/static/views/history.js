// A topic's or a person's history: the time axis, and below it what each source said.

import { changed, link, toWords } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { nodeCorrections, nodeTabs } from "../nodes.js";
import { empty, heading, paged, setTitle } from "../parts.js";
import { axis } from "../reading/axis.js";
import { statementList } from "../statements.js";
import { dated, periodText } from "../time.js";

const PAGE = 15;

function entry({ day, source_id: source, title, lines, stated, closed }) {
  const line = ({ chunk_id: chunk, quote }) =>
    h("blockquote", { "data-item": true, tabindex: -1, dir: "auto" }, h("a.quote", { href: toWords(source, chunk, quote), "data-open": true }, quote));
  // A ticked box both states a task and closes it.
  const statements = [...stated, ...closed.filter((each) => !stated.some((other) => other.thread_id === each.thread_id))];
  return h(
    "section.card",
    h("div.row.spread", h("h2", dated(day)), source && h("a.small", { href: link("source", { id: source }), dir: "auto" }, title)),
    statements.length > 0 && statementList(statements, { withDay: false }),
    lines.map(line),
  );
}

export function nodeHistory({ id, since, until, asOf }) {
  const show = (found) => {
    const { node, items, days, relations } = found;
    setTitle(`History of ${node.name}`);
    return [
      heading(node.name, "", nodeCorrections(node)),
      nodeTabs(node.id, "history"),
      days.length || relations.length ? axis(found, { since, until }) : empty("No dated source names this", "A note is dated by its file's name, its heading or its frontmatter."),
      since && until && h("div.row.spread.small", h("p.muted", { role: "status" }, periodText(since, until)), h("a", { href: changed({ since: null, until: null }) }, "Show all time")),
      items.map(entry),
    ];
  };
  return paged(PAGE, (page) => get("history", { id, since, until, asOf, ...page }), show);
}
