// A decision or a task in a list, with what a person can do about it.

import { ask, change, menu } from "./actions.js";
import { asOf, toPage, toWords } from "./address.js";
import { post } from "./api.js";
import { h, sentence } from "./dom.js";
import { labelled, nodeField } from "./fields.js";
import { chip, details } from "./parts.js";
import { dated, dayText } from "./time.js";

const QUOTED_LETTERS = 70;
const SIGNS = { standing: "◆", superseded: "◇", open: "", done: "✓", dropped: "×" };

const named = (name, id) => name && (id ? h("a", { href: toPage(id), dir: "auto" }, name) : h("bdi", name));
const short = (text) => (text.length > QUOTED_LETTERS ? `${text.slice(0, QUOTED_LETTERS).replace(/\s+\S*$/, "")}…` : text);

function controls({ statement_id: id, kind, status, quote }) {
  const send = (verb, body) => () => post(`statement/${id}/${verb}`, body);
  const said = (words) => `${words}: “${short(quote)}”`;
  const reassign = async () => {
    const [field, names] = nodeField("owner", "", { people: true });
    field.required = true;
    const answer = await ask([h("h2", "Who is to do this?"), h("blockquote", { dir: "auto" }, quote), labelled("Owner", [field, names])], "Reassign");
    return answer && post(`statement/${id}/reassign`, answer);
  };
  const holds = status === "open" || status === "standing";
  const box = holds
    ? change(SIGNS[status], send("close"), said("Done"), { tone: "sign", name: "Mark as done" })
    : change(SIGNS[status], send("reopen"), said("Reopened"), { tone: "sign", name: "Reopen" });
  const others = menu(
    "More actions",
    kind === "task" && change("Reassign…", reassign, ({ message }) => said(message.split(": ")[0])),
    status === "open" && change("Drop", send("close", { dropped: true }), said("Dropped")),
    status === "standing" && change("No longer stands", send("close"), said("No longer stands")),
    status === "superseded" && change("Still stands", send("reopen"), said("Still stands")),
    change(`This is no ${kind}`, send("reject"), said(`No ${kind}`)),
  );
  return [kind === "task" && box, others];
}

function ending({ status, closed_on: day, closed_by: by, closed_source_id: source, closed_quote: quote, quote: own }) {
  const when = [sentence(status), by === "journal" && " by hand", day && [" on ", dated(day)]];
  const words = quote && quote !== own && [": ", h("q", { dir: "auto" }, quote)];
  return h("p.ending", source ? h("a", { href: toWords(source, null, quote) }, when, words) : when);
}

function row(item, { withDay, isPast }) {
  const { kind, status, due_on: due } = item;
  // A correction holds from today on, so none is offered while an earlier day is shown.
  const [box, others] = isPast ? [] : controls(item);
  return h(
    `li.statement.${status}`,
    { "data-item": true, tabindex: -1 },
    box || h(`span.sign.${kind}`, { role: "img", title: `${sentence(status)} ${kind}` }, SIGNS[status]),
    h(
      "div",
      item.context && h("p.muted.small", { dir: "auto" }, item.context),
      h("a.quote", { href: toWords(item.source_id, item.chunk_id, item.quote), dir: "auto", "data-open": true }, item.quote),
      details(
        status === "open" && due && chip(`${item.is_overdue ? "Overdue since" : "Due"} ${dayText(due)}`, item.is_overdue ? "error" : "accent"),
        item.is_doubtful && chip(`May be no ${kind}`),
        kind === "task" ? (named(item.owner, item.owner_id) ?? "No owner") : named(item.speaker, item.speaker_id),
        named(item.topic && short(item.topic), item.topic_id),
        withDay && item.stated_on && dated(item.stated_on),
        item.times_stated > 1 && item.first_stated_on && ["first stated ", dated(item.first_stated_on)],
      ),
      status !== "open" && status !== "standing" && ending(item),
    ),
    others,
  );
}

export const statementList = (items, { withDay = true, isPast = Boolean(asOf()) } = {}) =>
  h("ul.statements", items.map((item) => row(item, { withDay, isPast })));
