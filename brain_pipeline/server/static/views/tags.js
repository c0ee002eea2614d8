import { ask, change } from "../actions.js";
import { link } from "../address.js";
import { get, post, remove } from "../api.js";
import { h, number } from "../dom.js";
import { chip, empty, heading, paged } from "../parts.js";

const PAGE = 25;
const LEVELS = {
  important: { title: "Important", move: "Demote", none: "A tag becomes important when it is used often, or when you promote it." },
  secondary: { title: "Secondary", move: "Promote", none: "Tags come from events and memories." },
};

function row(tag, move) {
  const route = `tag/${encodeURIComponent(tag.id)}`;
  const erase = async () => (await ask(h("p", `Take #${tag.id} off every memory, and keep it off?`), "Delete", "danger")) && remove(route);
  return h(
    "tr",
    { "data-item": true, tabindex: -1 },
    h("th", { scope: "row" }, h("a", { href: link("memories", { tag: tag.id, kind: "all" }) }, `#${tag.id}`), " ", tag.choice && chip(tag.choice), tag.unused && chip("unused", "warning")),
    Object.entries({ Score: tag.score.toFixed(2), Memories: number(tag.memories), Events: number(tag.events) }).map(([name, value]) => h("td", { "data-name": name }, value)),
    h(
      "td.small",
      change(move, () => post(`${route}/${move.toLowerCase()}`), `${move}d #${tag.id}.`, { name: `${move} ${tag.id}` }),
      change("Delete", erase, `Deleted #${tag.id}.`, { name: `Delete ${tag.id}`, tone: "danger" }),
    ),
  );
}

export function tags() {
  const lists = Object.entries(LEVELS).map(([level, { title, move, none }]) =>
    paged(PAGE, (page) => get("tags", { level, ...page }), ({ items, total }) =>
      h(
        "section.card",
        { "aria-label": title },
        h("h2", `${title} `, h("span.muted", number(total))),
        total
          ? h(
              "table.tags",
              h("thead", h("tr", ["Tag", "Score", "Memories", "Events", "Actions"].map((name) => h("th", { scope: "col" }, name)))),
              h("tbody", items.map((tag) => row(tag, move))),
            )
          : empty(`No ${level} tags`, none),
      ),
      { key: level },
    ),
  );
  return [heading("Tags", "Scored after each learning run. Recall prefers important ones, and your choice always stands."), lists];
}
