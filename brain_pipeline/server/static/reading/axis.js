// A node's history on a time axis: a column for each day, week, month or year, and a lane for each kind of thing.

import { changed, toWords } from "../address.js";
import { counted, h, number } from "../dom.js";
import { addDays, dateOf, dayOf, daysBetween, dayText, periodText } from "../time.js";

const MAX_COLUMNS = 36;
const LABELS = 7;
const LANES = { decisions: "Decisions", tasks: "Tasks", closed: "Done or superseded" };

function monthsFrom(day, step) {
  const date = dateOf(day);
  const months = 12 * date.getUTCFullYear() + date.getUTCMonth();
  return (place) => {
    const start = new Date(0);
    start.setUTCFullYear(0, months - (months % step) + place * step, 1);
    return dayOf(start);
  };
}

/** The finest unit that gives few enough columns. Each column has its `since` and `until`, and a `label`. */
function columnsFor(first, last) {
  const days = daysBetween(first, last);
  const monday = addDays(first, -((dateOf(first).getUTCDay() + 6) % 7));
  const [dayStyle, monthStyle] = [{ month: "short", day: "numeric" }, { month: "short", year: "numeric" }];
  const [startOf, style] =
    days < 21 ? [(place) => addDays(first, place), dayStyle]
    : days < 7 * 26 ? [(place) => addDays(monday, 7 * place), dayStyle]
    : days < 30 * MAX_COLUMNS ? [monthsFrom(first, 1), monthStyle]
    : days < 90 * MAX_COLUMNS ? [monthsFrom(first, 3), monthStyle]
    : [monthsFrom(first, 12 * Math.ceil(days / 365 / MAX_COLUMNS)), { year: "numeric" }];
  const columns = [];
  for (let place = 0; startOf(place) <= last && place <= 2 * MAX_COLUMNS; place++) {
    columns.push({ since: startOf(place), until: addDays(startOf(place + 1), -1), label: dayText(startOf(place), style) });
  }
  return columns;
}

function relationLane(relation, nodeId, columns) {
  const { subject, object, valid_from: from, valid_until: until, has_ended: hasEnded } = relation;
  const columnOf = (day) => Math.max(0, columns.findLastIndex((column) => column.since <= day)) + 1;
  const [start, end] = [from ?? relation.first_stated_on, hasEnded && (until ?? relation.end_stated_on ?? relation.last_stated_on)];
  const when = [from && `since ${dayText(from)}`, hasEnded ? (until ? `until ${dayText(until)}` : "ended") : relation.last_stated_on && `last stated ${dayText(relation.last_stated_on)}`];
  const words = [subject.id !== nodeId && subject.name, relation.relation, object.id !== nodeId && object.name].filter(Boolean).join(" ");
  const after = Math.max(columnOf(start), columnOf(end || relation.last_stated_on || start)) + 1;
  // After it was last stated, it is only not known to have ended.
  const unended = !hasEnded && after <= columns.length && h("i.period.unended", { "--from": after, "--to": columns.length + 1 });
  return [
    h("p.lane-name", h("a", { href: toWords(relation.source_id, null, relation.quote), dir: "auto" }, words), ` · ${when.filter(Boolean).join(", ")}`),
    h("div.lane", h("i.period", { "--from": columnOf(start), "--to": after }), unended),
  ];
}

/** Each column is a link that narrows the list below to its time. */
export function axis({ node, days, relations }, { since, until }) {
  const known = [...days.map(({ day }) => day), ...relations.flatMap((each) => [each.first_stated_on ?? each.valid_from, each.end_stated_on])].filter(Boolean).sort();
  const columns = columnsFor(known[0], known.at(-1)).map((column) => {
    const inside = days.filter(({ day }) => day >= column.since && day <= column.until);
    const sum = (name) => [name, inside.reduce((total, each) => total + each[name], 0)];
    return { ...column, ...Object.fromEntries(["passages", ...Object.keys(LANES)].map(sum)) };
  });
  const most = Math.max(1, ...columns.map((column) => column.passages));
  const lane = (name, title, mark) =>
    columns.some((column) => column[name]) && [h("p.lane-name", title), h(`div.lane.${name}`, columns.map((column) => h("span", column[name] > 0 && mark(column[name]))))];
  const pick = (column) => {
    const isOn = column.since === since && column.until === until;
    const name = `${periodText(column.since, column.until)}: ${counted(column.passages, "passage")}, ${counted(column.decisions, "decision")}, ${counted(column.tasks, "task")}`;
    const href = changed(isOn ? { since: null, until: null } : { since: column.since, until: column.until });
    const isEmpty = !(column.passages || column.decisions || column.tasks || column.closed);
    return isEmpty ? h("span") : h("a", { href, title: name, "aria-label": name, "aria-current": isOn && "true" });
  };
  const every = Math.ceil(columns.length / LABELS);
  return h(
    "section.card.axis",
    { "aria-label": "Time axis" },
    h(
      "div",
      { "--columns": columns.length },
      h("div.lane.picks", columns.map(pick)),
      lane("passages", "Passages", (count) => h("i", { "--share": count / most })),
      Object.entries(LANES).map(([name, title]) => lane(name, title, (count) => h("b", number(count)))),
      relations.map((relation) => relationLane(relation, node.id, columns)),
      h("div.lane.labels", columns.map((column, place) => h("span", place % every === 0 && (place + every / 2 <= columns.length) && column.label))),
    ),
  );
}
