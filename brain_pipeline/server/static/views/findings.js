import { change } from "../actions.js";
import { link, toPage, toWords } from "../address.js";
import { get, post } from "../api.js";
import { h, number, worded } from "../dom.js";
import { merge } from "../nodes.js";
import { chip, details, empty, heading, notice, paged, tabs, withCode } from "../parts.js";

const PAGE = 25;
const PATHS = 8;

/** A button for the command that a finding proposes. */
function remedy({ kind, subject_id: subject, command: [verb, ...values] }) {
  if (verb === "merge") return merge(...values);
  if (kind === "overdue_task") return change("Mark as done", () => post(`statement/${values[0]}/close`), "Done. The finding goes with the compile.", { compiles: true });
  return kind === "silent_task" && h("a.button", { href: link("ledger", { kind: "task", owner: subject, asOf: null }) }, "Review the tasks");
}

function card(finding) {
  const { finding_id: id, severity, kind, is_new: isNew, message, quotes, paths, source_ids: sources, command } = finding;
  const quote = ({ text, path, source_id: source, chunk_id: chunk }) =>
    h("blockquote.text", { dir: "auto" }, h("a.quote", { href: toWords(source, chunk, text) }, text), h("cite", path));
  // A message that has no quotes of its own may hold one, which the reader then marks.
  const quoted = kind.endsWith("_task") ? /"(.+)"/s.exec(message)?.[1] : null;
  // What follows the quote, or proposes a merge or a dismissal, is advice for a terminal. The buttons do the same.
  const [words, advice] = quoted ? message.split(`"${quoted}"`) : message.split(/ (?=(?:If they are one,|Correct one, or) run `)/);
  const places = paths.map((path, place) => h("a", { href: sources[place] ? toWords(sources[place], null, place === 0 ? quoted : null) : toPage(path), dir: "auto", "data-open": true }, path));
  return h(
    "article.card",
    { "data-item": true, tabindex: -1 },
    h(
      "div.row.spread.small",
      h("div.row", chip(severity, severity), h("strong", worded(kind)), isNew && chip("new", "accent")),
      h("div.row", remedy(finding), change("Dismiss", () => post(`finding/${id}/dismiss`), "Dismissed.")),
    ),
    h("p.text", { dir: "auto" }, withCode(words)),
    quoted && h("blockquote.text", { dir: "auto" }, h("a.quote", { href: toWords(sources[0], null, quoted) }, quoted)),
    quotes.map(quote),
    !quotes.length && details(...(command[0] === "merge" ? command.slice(1).map((node) => h("a", { href: toPage(node) }, node)) : []), ...places.slice(0, PATHS), places.length > PATHS && `and ${number(places.length - PATHS)} more`),
    advice && h("details.small", h("summary", "In a terminal"), h("p.text", withCode(advice.trim()))),
  );
}

function kinds(counts, chosen) {
  const tab = (kind, label, count) => [`${label} ${number(count)}`, link("findings", { kind }), kind === chosen];
  const all = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return all > 0 && tabs("Kind", [tab("", "All", all), ...Object.entries(counts).map(([kind, count]) => tab(kind, worded(kind), count))]);
}

export const findings = ({ kind = "" }) => [
  heading("Findings", "What may need mending, as of the last compile."),
  paged(PAGE, (page) => get("lint", { kind, ...page }), (report) => [
    kinds(report.by_kind, kind),
    report.skipped.map((check) => notice(`The ${worded(check.kind).toLowerCase()} check was skipped: ${check.reason}`)),
    report.total ? report.findings.map(card) : empty("No findings", "The checks that ran found nothing of this kind to mend."),
  ]),
];
