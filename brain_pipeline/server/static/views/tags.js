import { get, post, remove } from "../api.js";
import { h, link, number } from "../dom.js";
import { action, chip, empty, heading, paged } from "../parts.js";

const PAGE = 25;
const LEVELS = {
  important: { title: "Important", move: "Demote", none: "A tag becomes important when it is used often, or when you promote it." },
  secondary: { title: "Secondary", move: "Promote", none: "Tags come from events and memories." },
};

function row(tag, move, reload) {
  const route = `tag/${encodeURIComponent(tag.id)}`;
  const done = (request, verb) => () => request().then(reload).then(() => `${verb}d #${tag.id}.`);
  const confirm = `Take #${tag.id} off every memory, and keep it off?`;
  return h(
    "tr",
    h("th", { scope: "row" }, h("a", { href: link("memories", { tag: tag.id, kind: "all" }) }, `#${tag.id}`), " ", tag.choice && chip(tag.choice), tag.unused && chip("unused", "warning")),
    [tag.score.toFixed(2), number(tag.memories), number(tag.events)].map((value) => h("td", value)),
    h(
      "td.small",
      action(move, done(() => post(`${route}/${move.toLowerCase()}`), move), { name: `${move} ${tag.id}` }),
      action("Delete", done(() => remove(route), "Delete"), { name: `Delete ${tag.id}`, tone: "danger", confirm }),
    ),
  );
}

export function tags() {
  const reload = () => Promise.all(lists.map((list) => list.reload()));
  const lists = Object.entries(LEVELS).map(([level, { title, move, none }]) =>
    paged(PAGE, (page) => get("tags", { level, ...page }), ({ items, total }) =>
      h(
        "section.card",
        { "aria-label": title },
        h("h2", `${title} `, h("span.muted", number(total))),
        total
          ? h(
              "table",
              h("thead", h("tr", ["Tag", "Score", "Memories", "Events", "Actions"].map((name) => h("th", { scope: "col" }, name)))),
              h("tbody", items.map((tag) => row(tag, move, reload))),
            )
          : empty(`No ${level} tags`, none),
      ),
    ),
  );
  return [heading("Tags", "Scored after each learning run. Recall prefers important ones, and your choice always stands."), lists];
}
