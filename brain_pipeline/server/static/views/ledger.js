import { changed, link } from "../address.js";
import { get } from "../api.js";
import { counted, h } from "../dom.js";
import { choice, dayField, filters, labelled, nodeField, unfold } from "../fields.js";
import { empty, heading, paged, tabs } from "../parts.js";
import { statementList } from "../statements.js";

const PAGE = 30;
const KINDS = {
  all: { title: "Both", one: "entry", many: "entries", statuses: { "": "Current", all: "Any" } },
  decision: { title: "Decisions", one: "decision", statuses: { "": "Standing", superseded: "Superseded", all: "Any" } },
  task: { title: "Tasks", one: "task", statuses: { "": "Open", overdue: "Overdue", due: "Due later", done: "Done", dropped: "Dropped", all: "Any" } },
};

export function ledger({ kind, status, about, owner, since, until, asOf }) {
  kind = Object.hasOwn(KINDS, kind) ? kind : "all";
  const { one, many, statuses } = KINDS[kind];
  const isNarrowed = status || about || owner || since || until;
  const clear = isNarrowed && h("a", { href: link("ledger", { kind }) }, "Clear the filters");
  const tab = ([name, { title }]) => [title, changed({ kind: name, status: status === "all" && status }), name === kind];
  const fetchPage = (page) => get("statements", { kind: kind === "all" ? null : kind, status, about, owner, since, until, asOf, ...page });
  const none = () => (isNarrowed ? empty("Nothing matches", null, clear) : empty(`No ${many ?? `${one}s`} yet`, "They are found in your notes at each compile."));
  return [
    heading("Ledger", "What was decided, and who is to do what. A task is open until a note or you close it."),
    tabs("Kind", Object.entries(KINDS).map(tab)),
    filters(
      "ledger",
      { kind },
      unfold(isNarrowed),
      labelled("Topic", nodeField("about", about, { placeholder: "Any" })),
      labelled(kind === "decision" ? "Stated by" : "Owner", nodeField("owner", owner, { people: true, placeholder: "Anyone" })),
      labelled("From", dayField("since", since)),
      labelled("To", dayField("until", until)),
      labelled("Status", choice("status", "Status", statuses, status)),
    ),
    paged(PAGE, fetchPage, ({ items, total }) =>
      total ? [h("div.row.spread.small", h("p.muted", { role: "status" }, counted(total, one, many)), clear), h("section.card", statementList(items))] : none(),
    ),
  ];
}
