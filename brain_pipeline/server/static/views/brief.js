// The first screen: what was decided, what is due and what changed.

import { compileButton, unread } from "../actions.js";
import { changed, link, toWords } from "../address.js";
import { brain, get } from "../api.js";
import { counted, fill, h, number } from "../dom.js";
import { dayField, filters, labelled, nodeField, unfold } from "../fields.js";
import { details, empty, heading, loaded, notice } from "../parts.js";
import { statementList } from "../statements.js";
import { addDays, dated, daysBetween, periodText, today } from "../time.js";

const SHOWN = 8;
const DEFAULT_DAYS = 30;
const SOURCES_NAMED = 12;

/** What a brain shows before its first compile. */
export function welcome() {
  const folders = h("ul.folders", brain.folders.map((folder) => h("li", h("code", folder))));
  const hint = `This brain reads the files in ${brain.folders.length > 1 ? "these folders" : "this folder"}. Press Compile when they are there.`;
  return empty("Nothing is compiled yet", hint, folders, compileButton("primary"));
}

function section(title, items, unfolded, { list, footer }) {
  if (!items.length) return footer && h("section.card", { "aria-label": title }, h("h2", title), footer);
  const body = h("div", { tabindex: -1 });
  const show = () => {
    const onclick = () => unfolded.add(title) && show().focus({ preventScroll: true });
    const isFolded = items.length > SHOWN && !unfolded.has(title);
    return fill(body, list(isFolded ? items.slice(0, SHOWN) : items), isFolded && h("button.more", { onclick }, `Show all ${number(items.length)}`));
  };
  return h("section.card", { "aria-label": title }, h("h2", title, " ", h("span.muted", number(items.length))), show(), footer);
}

/** A relation is a role, as in "chair of", or else a verb, as in "works for". */
function roleWords(relation, change) {
  const hasEnded = change === "ended";
  return relation.endsWith(" of") ? ` is ${hasEnded ? "no longer" : "now"} ${relation} ` : `${hasEnded ? " no longer" : ""} ${relation} `;
}

const roleList = (changes) =>
  h(
    "ul.plain",
    changes.map(({ subject, relation, object, change, day, quote, path, source_id: source }) =>
      h(
        "li",
        h("p", { dir: "auto" }, h("strong", subject), roleWords(relation, change), h("strong", object)),
        details(dated(day), source && h("a", { href: toWords(source, null, quote), dir: "auto" }, quote ?? path)),
      ),
    ),
  );

/** An item, over the words that tell how it ended. A gist of what stands under no item has no title. */
function agendaItem(source, { item, quotes = [] }) {
  const words = (text) => h("a.quote", { href: toWords(source, null, text), dir: "auto" }, text);
  return h("li", item ? words(item) : "Under no item", quotes.length > 0 && h("ul.agenda.muted", quotes.map((quote) => h("li", words(quote)))));
}

const agendaList = (agendas) =>
  h(
    "ul.plain",
    agendas.map(({ day, source_id: source, items, gists }) =>
      h(
        "li",
        details(h("a", { href: link("source", { id: source }) }, dated(day))),
        h("ul.agenda", (gists.length ? gists : items.map((item) => ({ item }))).map((gist) => agendaItem(source, gist))),
      ),
    ),
  );

/** Links to the periods before and after, which are as long as this one if the person chose it. */
function steps({ since, until }, isChosen, last) {
  const length = isChosen ? daysBetween(since, until) + 1 : DEFAULT_DAYS;
  const step = (label, from) => h("a.button", { href: changed({ since: from, until: addDays(from, length - 1) }) }, label);
  return [step("‹ Earlier", addDays(since, -length)), until < last && step("Later ›", addDays(until, 1)), isChosen && h("a.button", { href: changed({ since: null, until: null }) }, "Latest")];
}

export function brief({ since, until, about, asOf }) {
  const head = heading("Brief", "");
  const unfolded = new Set();
  const period = { since: asOf && since > asOf ? null : since, until };
  const [from, to] = [dayField("since", period.since), dayField("until", until)];
  const form = filters("brief", {}, unfold(about), labelled("About", nodeField("about", about, { placeholder: "Anything" })), labelled("From", from), labelled("To", to));
  const body = loaded(async () => {
    form.hidden = brain.snapshot === null;
    if (form.hidden) return welcome();
    const last = asOf ?? today();
    const lastShown = until && until < last ? until : asOf;
    const tasks = (status, limit) => get("statements", { status, limit, about, asOf: lastShown });
    const [found, coming, late] = await Promise.all([get("brief", { ...period, about, asOf }), tasks("due"), tasks("overdue", 1)]);
    const older = late.total - found.overdue.length;
    fill(head.querySelector("p"), periodText(found.since, found.until), found.about && ` · about ${found.about}`, ` · ${counted(found.paths.length, "source")}`);
    fill(head.lastChild, steps(found, since || until, last));
    const due = [...found.overdue, ...coming.items];
    const latestFirst = (items) => items.filter((item) => !due.some((each) => each.thread_id === item.thread_id)).reverse();
    const toOlder = older > 0 && h("a", { href: link("ledger", { kind: "task", status: "overdue", about, asOf: lastShown }) }, `${counted(older, "task")} from before this time ${older > 1 ? "are" : "is"} overdue.`);
    const list = (items) => statementList(items, { isPast: Boolean(lastShown) });
    const sections = [
      section("Decided", latestFirst(found.decided), unfolded, { list }),
      section("Due", due, unfolded, { list, footer: toOlder }),
      section("Changed", latestFirst(found.changed), unfolded, { list }),
      section("Roles", found.roles, unfolded, { list: roleList }),
      section("New tasks", latestFirst(found.opened), unfolded, { list }),
      section("Carried over", latestFirst(found.carried_over), unfolded, { list }),
      section("Done", latestFirst(found.done), unfolded, { list }),
      section("Discussed", found.discussed.toReversed(), unfolded, { list: agendaList }),
    ].filter(Boolean);
    const isQuiet = !sections.some((each) => each.querySelector("li"));
    const read = found.source_ids.slice(-SOURCES_NAMED).reverse().map((id) => h("a", { href: link("source", { id }), dir: "auto" }, id));
    return [
      unread(brain) && notice(`${unread(brain)}.`, h("a", { href: link("sources") }, "See why")),
      isQuiet && empty("Nothing was decided or promised in this time", found.paths.length ? "Its sources are listed below." : "No source is dated in it. Look at an earlier time, or at the ledger, which lists undated notes too."),
      sections,
      read.length > 0 && details(["From ", read[0]], ...read.slice(1), found.paths.length > read.length && `and ${number(found.paths.length - read.length)} more`),
    ];
  });
  return [head, form, body];
}
