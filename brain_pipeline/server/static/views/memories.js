// Memories and candidates: the same card, with the actions that its state allows.

import { ask, change } from "../actions.js";
import { link } from "../address.js";
import { get, post, remove } from "../api.js";
import { counted, h, sentence } from "../dom.js";
import { excerpt } from "../excerpt.js";
import { choice, filters, searchBox } from "../fields.js";
import { chip, empty, heading, loaded, paged, userText } from "../parts.js";
import { moment } from "../time.js";
import { eventRow } from "./timeline.js";

const PAGE = 20;
// Learning writes a diary entry a day and rollups for everyone, which would bury the rest.
const STATEMENTS = "fact,decision,rule";
const KINDS = { "": "Facts, decisions and rules", all: "Every kind", fact: "Facts", decision: "Decisions", rule: "Rules", diary: "Diary", rollup: "Rollups" };
const STATES = { "": "Active", archived: "Archived", superseded: "Superseded", rejected: "Rejected" };

async function history(id) {
  const memory = await get(`memory/${encodeURIComponent(id)}`);
  const shown = memory.events.length < memory.event_count ? `, of which the first ${memory.events.length}` : "";
  return [
    memory.event_count > 0 && [h("h3", `From ${counted(memory.event_count, "event")}${shown}`), h("ul.rows", memory.events.map((event) => eventRow(event)))],
    h("h3", "Revisions"),
    h("ul.rows", memory.revisions.map(({ at, change, note }) => h("li", moment(at), chip(change), h("span", note)))),
  ];
}

async function whatGoes(route) {
  const { memories, event_rows: events } = await remove(route, { dryRun: true });
  const row = ({ state, kind, text }) => h("li", chip(`${state} ${kind}`), h("span.text", { dir: "auto" }, excerpt(text)));
  return [
    h("p", "Delete these for good?"),
    h("ul.rows", memories.map(row)),
    events.length > 0 && [h("h3", `And the words of ${counted(events.length, "event")}`), h("ul.rows", events.map((event) => eventRow(event)))],
  ];
}

function actions({ id, state, reason }) {
  const route = `memory/${encodeURIComponent(id)}`;
  const send = (verb) => () => post(`${route}/${verb}`);
  const move = (label, verb, outcome, options) => change(label, send(verb), outcome, options);
  const erase = async () => (await ask(await whatGoes(route), "Delete", "danger")) && remove(route);
  if (state === "draft" || state === "reviewed") {
    return [move("Promote", "promote", "It is a memory now.", { tone: "primary" }), move("Reject", "reject", "Rejected.")];
  }
  return [
    state === "active" && move("Archive", "archive", "Archived. Search no longer finds it.", { undo: send("promote") }),
    state === "archived" && move("Restore", "promote", "It is active again.", { undo: send("archive") }),
    state === "rejected" && move("Promote", "promote", "It is a memory now."),
    state === "superseded" && reason.endsWith("reverses it.") && move("Restore", "promote", "It is active again."),
    change("Delete", erase, "Deleted.", { tone: "danger" }),
  ];
}

function card(memory) {
  const ontoggle = ({ target }) => target.children.length === 1 && target.append(loaded(() => history(memory.id)));
  const calls = [...memory.triggers, ...memory.activities];
  return h(
    "article.card",
    { "data-item": true, tabindex: -1 },
    h(
      "div.row.spread",
      h(
        "div.row.small",
        chip(sentence(memory.kind), "accent"),
        memory.severity && memory.severity !== "normal" && chip(memory.severity, memory.severity !== "low" && "warning"),
        memory.tags.map((tag) => h("a.chip", { href: link("memories", { tag, kind: "all" }) }, `#${tag}`)),
        h("span.muted", moment(memory.valid_at, { dateStyle: "medium" }), ` · ${memory.source} · confidence ${Math.round(memory.confidence * 100)}%`),
      ),
      h("div.row.small", actions(memory)),
    ),
    userText(memory.text),
    memory.kind === "rule" && h("p.muted.small", calls.length ? `Applies on: ${calls.join(", ")}` : "Always applies."),
    h("details.small", { ontoggle }, h("summary", h("strong", "Why: "), sentence(memory.reason))),
  );
}

const cards = (none) => (page) => (page.total ? page.items.map(card) : none());

export function memories({ q, kind, state, tag }) {
  const none = () =>
    q || kind || state || tag
      ? empty("No memory matches", "Loosen the filters.")
      : empty("No memories yet", "Add one with `brain remember`, or add events and press Learn now on the overview.");
  return [
    heading("Memories", "What the brain keeps besides your documents, and why."),
    filters(
      "memories",
      { tag },
      searchBox("Search memories", q),
      choice("kind", "Kind", KINDS, kind),
      choice("state", "State", STATES, state),
      tag && h("a.chip", { href: link("memories", { q, kind, state }), "aria-label": `Stop filtering by ${tag}` }, `#${tag} ×`),
    ),
    paged(PAGE, (page) => get("memories", { q, kind: kind === "all" ? null : kind || STATEMENTS, state, tag, ...page }), cards(none)),
  ];
}

export const candidates = () => [
  heading("Candidates", "Learning's close calls, and what agents proposed. None is searched until you promote it."),
  paged(PAGE, (page) => get("candidates", page), cards(() => empty("Nothing waits for you", "New candidates appear after learning."))),
];
