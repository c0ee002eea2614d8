import { change, takeBack } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { details, empty, heading, paged, userText } from "../parts.js";
import { moment } from "../time.js";

const PAGE = 30;

const row = ({ undo_id: id, summary, at, is_waiting: isWaiting }) =>
  h(
    "li.row.spread.unwrapped",
    { "data-item": true, tabindex: -1 },
    h("div", userText(summary), details(moment(at), isWaiting && "not compiled yet")),
    change("Take back", () => takeBack(id, { entirely: true }), "Taken back. The sources decide again."),
  );

export const corrections = () => [
  heading("Corrections", "What people have corrected, here or elsewhere. Each outlasts edits and compiles until it is taken back."),
  paged(PAGE, (page) => get("corrections", page), ({ items, total }) =>
    total ? h("section.card", h("ul.plain", items.map(row))) : empty("No corrections yet", "Close a task, dismiss a finding or change a page's type, and it is listed here."),
  ),
];
