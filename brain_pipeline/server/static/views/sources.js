import { compileButton } from "../actions.js";
import { changed, link } from "../address.js";
import { brain, get } from "../api.js";
import { h, number } from "../dom.js";
import { filters, searchBox } from "../fields.js";
import { chip, details, empty, heading, message, notice, paged, tabs } from "../parts.js";
import { dated } from "../time.js";

const PAGE = 40;
const STATUSES = { ok: "Read", warning: "With warnings", skipped: "Skipped", failed: "Failed" };

const size = (bytes) => (bytes < 1e6 ? `${number(Math.ceil(bytes / 1e3))} kB` : `${number(Math.round(bytes / 1e5) / 10)} MB`);

const row = ({ source_id: id, path, title, format, size_bytes: bytes, stated_on: day, status, error, warnings }) =>
  h(
    "li",
    { "data-item": true, tabindex: -1 },
    h("a.quote", { href: link("source", { id }), dir: "auto", "data-open": true }, status === "ok" ? title : path),
    details(status !== "ok" && chip(STATUSES[status], status === "failed" ? "error" : "warning"), day && dated(day), h("bdi", id), format, size(bytes)),
    [error, ...warnings].filter(Boolean).map((text) => h("p.small", message(text))),
  );

export function sources({ q, status }) {
  const show = ({ items, total, by_status: counts, away }) => {
    const tab = ([name, words]) => (counts[name] > 0 || name === status) && [`${words} ${number(counts[name])}`, changed({ status: name }), name === status];
    return [
      away.map(({ path, cause }) => notice(`Out of reach, and kept as it was last read: ${path} (${cause}).`)),
      (status || counts.skipped + counts.failed + counts.warning > 0) && tabs("Status", [[`All ${number(counts.ok + counts.skipped + counts.failed)}`, changed({ status: null }), !status], ...Object.entries(STATUSES).map(tab)]),
      total ? h("section.card", h("ul.plain", items.map(row))) : empty(q || status ? "No file matches" : "No files yet", q || status ? null : "Put some in a folder below, and press Compile."),
      h("p.muted.small", "Read from", brain.folders?.map((folder) => [" ", h("code", folder)])),
    ];
  };
  return [
    heading("Sources", "Every file, as the last compile found it.", compileButton()),
    filters("sources", { status }, searchBox("Find a file by name", q)),
    paged(PAGE, (page) => get("sources", { q, status, ...page }), show),
  ];
}
