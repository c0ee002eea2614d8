import { action } from "../actions.js";
import { link } from "../address.js";
import { get } from "../api.js";
import { h, number, sentence } from "../dom.js";
import { excerpt } from "../excerpt.js";
import { choice, filters } from "../fields.js";
import { chip, empty, heading, paged } from "../parts.js";
import { dated, moment } from "../time.js";

const DAYS = 7;
const PER_DAY = 8;
const ALL_OF_A_DAY = 1000;
const SOURCES = ["conversation", "document", "todo", "task", "forum", "commit"];

export function eventRow(event, style) {
  const actor = event.actor ?? (event.by_agent && "Agent");
  const isReadable = event.by_pipeline && event.source === "document" && event.action !== "removed";
  const words = isReadable ? h("a", { href: link("source", { id: event.ref }) }, event.ref) : excerpt(event.text || event.ref);
  return h(
    "li",
    moment(event.at, style),
    chip(["commit", "conversation"].includes(event.source) ? event.source : `${event.source} ${event.action}`),
    h("span.text", { dir: "auto" }, actor && h("strong", `${actor}: `), event.erased ? h("em.muted", "Erased with a forgotten memory") : words),
  );
}

const promotionRow = ({ at, kind, text }, style) =>
  h("li", moment(at, style), chip(`new ${kind}`, "accent"), h("span.text", { dir: "auto" }, excerpt(text)));

function dayCard(day, source) {
  const date = dated(day.day, { dateStyle: "full" });
  const hidden = day.event_count - day.events.length + day.promotion_count - day.promotions.length;
  const latestFirst = [...day.promotions, ...day.events].sort((a, b) => new Date(b.at) - new Date(a.at));
  const showMore = async () => {
    const { items } = await get("timeline", { source, since: day.day, until: day.day, perDay: ALL_OF_A_DAY });
    const fuller = dayCard({ ...items[0], isFull: true }, source);
    card.replaceWith(fuller);
    fuller.focus({ preventScroll: true });
  };
  const card = h(
    "section.card",
    { tabindex: -1 },
    h("div.row.spread", h("h2", date), h("span.muted.small", Object.entries(day.by_source).map(([name, count]) => `${sentence(name)} ${number(count)}`).join(" · "))),
    h("ul.rows", latestFirst.map((each) => (each.kind ? promotionRow : eventRow)(each, { timeStyle: "short" }))),
    hidden > 0 && h("div.row.small", h("span.muted", `${number(hidden)} not shown`), !day.isFull && action("Show more", showMore)),
  );
  return card;
}

export function timeline({ source }) {
  const options = { "": "Every source", ...Object.fromEntries(SOURCES.map((name) => [name, `${sentence(name)}s`])) };
  const none = () =>
    source ? empty("Nothing came from this source") : empty("Nothing has happened yet", "Events come from `brain events add`, sync jobs and `brain hook`.");
  return [
    heading("Timeline", "Events and new memories by day, in the brain's time zone.", filters("timeline", {}, choice("source", "Source", options, source))),
    paged(DAYS, (page) => get("timeline", { source, perDay: PER_DAY, ...page }), ({ items }) => (items.length ? items.map((day) => dayCard(day, source)) : none()), { unit: "days" }),
  ];
}
