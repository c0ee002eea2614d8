import { get } from "../api.js";
import { h, link, number, worded } from "../dom.js";
import { chip, empty, heading, notice, paged, withCode } from "../parts.js";

const PAGE = 25;
const PATHS = 8;

function card({ severity, kind, is_new: isNew, message, quotes, paths }) {
  const others = paths.filter((path) => !message.includes(path) && !quotes.some((quote) => quote.path === path));
  return h(
    "article.card",
    h("div.row.small", chip(severity, severity), h("strong", worded(kind)), isNew && chip("new", "accent")),
    h("p.text", { dir: "auto" }, withCode(message)),
    quotes.map(({ text, path }) => h("blockquote.text", { dir: "auto" }, text, h("cite", path))),
    others.length > 0 && h("p.muted.small", others.slice(0, PATHS).join(" · "), others.length > PATHS && ` and ${number(others.length - PATHS)} more`),
  );
}

function kinds(counts, chosen) {
  const tab = (kind, label, count) =>
    h("a.chip", { href: link("findings", { kind }), "aria-current": kind === chosen && "true" }, `${label} ${number(count)}`);
  const all = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return all > 0 && h("div.row", tab("", "All", all), Object.entries(counts).map(([kind, count]) => tab(kind, worded(kind), count)));
}

export function findings({ kind = "" }) {
  const list = paged(PAGE, (page) => get("lint", { kind, ...page }), (report) => [
    kinds(report.by_kind, kind),
    report.skipped.map((check) => notice(`The ${worded(check.kind).toLowerCase()} check was skipped: ${check.reason}`)),
    report.total ? report.findings.map(card) : empty("No findings", "The checks that ran found nothing of this kind to mend."),
  ]);
  list.dataset.live = "";
  return [heading("Findings", "What lint found in your sources at the last compile."), list];
}
