// The frame: which view is shown, the navigation, the "as of" day, the theme, the choice of brain, and the token.

import { asOf, changed, current, go, link } from "./address.js";
import { get, namespace, setToken } from "./api.js";
import { fill, h, sentence } from "./dom.js";
import { dayField, labelled } from "./fields.js";
import { onKey, showKeys } from "./keys.js";
import { heading, notice, setTitle, settled } from "./parts.js";
import { introduce, watch } from "./status.js";
import { dayText, isDay } from "./time.js";
import { brief } from "./views/brief.js";
import { corrections } from "./views/corrections.js";
import { findings } from "./views/findings.js";
import { graph } from "./views/graph.js";
import { nodeHistory } from "./views/history.js";
import { ledger } from "./views/ledger.js";
import { candidates, memories } from "./views/memories.js";
import { overview } from "./views/overview.js";
import { page, pages } from "./views/pages.js";
import { search } from "./views/search.js";
import { source } from "./views/source.js";
import { sources } from "./views/sources.js";
import { tags } from "./views/tags.js";
import { timeline } from "./views/timeline.js";

const VIEWS = { brief, ledger, search, pages, page, history: nodeHistory, graph, sources, source, findings, corrections, overview, memories, candidates, tags, timeline };
/** A phone shows the first ones in its bar, and the rest under "More". */
const FIRST_VIEWS = ["brief", "ledger", "search", "pages"];
const OTHER_VIEWS = { "": ["graph", "sources"], Upkeep: ["overview", "findings", "corrections"], Memory: ["memories", "candidates", "tags", "timeline"] };
const PARENTS = { page: "pages", history: "pages", source: "sources" };
const KNOW_THE_PAST = ["brief", "ledger", "search", "graph", "history", "pages"];

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const dayAsked = dayField("asOf");
const scrolled = new Map();
let visit = null;

/** A view is a function from the address's values to elements. One that sets `main.follow` takes later values itself. */
async function route() {
  const { view, params } = current();
  const name = Object.hasOwn(VIEWS, view) ? view : "brief";
  const isSame = main.dataset.view === name;
  const hadFocus = main.contains(document.activeElement) || byId("drawer").contains(document.activeElement);
  const field = isSame && hadFocus && document.activeElement.name;
  scrolled.set(visit, scrollY);
  if (!history.state) history.replaceState(Math.random(), "");
  const mine = (visit = history.state);
  showFrame(name);
  if (isSame && main.follow) return main.follow(params);
  Object.assign(main, { follow: null }).dataset.view = name;
  setTitle(sentence(name));
  fill(main, VIEWS[name](params));
  scrollTo(0, 0);
  const next = main.querySelector(field ? `[name="${field}"]` : "[data-first]") ?? (hadFocus && main);
  if (next && document.activeElement !== dayAsked) next.focus({ preventScroll: true });
  if (next?.type === "search") next.setSelectionRange(next.value.length, next.value.length);
  await settled();
  if (mine !== visit) return;
  // Back returns to where the person was. A first visit goes to what the view marks as cited.
  const cited = main.querySelector("[data-cited]");
  if (scrolled.has(mine)) scrollTo(0, scrolled.get(mine));
  else cited?.scrollIntoView({ block: cited.offsetHeight > innerHeight / 2 ? "start" : "center" });
  if (!document.activeElement.matches("input")) cited?.focus({ preventScroll: true });
}

function showFrame(name) {
  const entry = (view) => h("a", { href: link(view), "aria-current": view === (PARENTS[name] ?? name) && "page" }, sentence(view));
  const focused = document.activeElement.closest("nav a")?.textContent;
  fill(byId("first-views"), FIRST_VIEWS.map(entry));
  fill(byId("other-views"), Object.entries(OTHER_VIEWS).map(([title, views]) => [title && h("h3", title), views.map(entry)]));
  [...document.querySelectorAll("nav a")].find((each) => each.textContent === focused)?.focus();
  byId("more").ariaExpanded = "false";
  const day = isDay(asOf()) ? asOf() : "";
  if (dayAsked.value !== day) dayAsked.value = day;
  dayAsked.defaultValue = day;
  const words = day && (KNOW_THE_PAST.includes(name) ? `As it stood on ${dayText(day)}.` : `This view shows today, and not ${dayText(day)}.`);
  fill(byId("past"), asOf() && notice(words || "That is no day.", h("a", { href: changed({ asOf: null }) }, "Back to today")));
}

function askForToken() {
  removeEventListener("hashchange", route);
  const field = h("input.grow", { type: "password", "aria-label": "Token", required: true, pattern: "[ -~]+" });
  const onsubmit = (event) => {
    event.preventDefault();
    setToken(field.value.trim());
    location.reload();
  };
  main.dataset.view = "token";
  fill(
    main,
    heading("This server needs its token", ["It is the value of ", h("code", "BRAIN_API_TOKEN"), " where the server runs."]),
    sessionStorage.getItem("token") && notice("That token is not the right one."),
    h("form.row", { onsubmit }, field, h("button.primary", "Open")),
  );
  field.focus();
}

async function offerBrains() {
  // If this fails, so does `status`, which shows why.
  const names = await get("brains").catch(() => []);
  const select = fill(byId("brains"), names.map((name) => h("option", { value: name, selected: name === namespace }, name)));
  select.hidden = names.length < 2;
  select.onchange = () => location.assign(`?${new URLSearchParams({ namespace: select.value })}`);
}

function offerThemes() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
    document.documentElement.dataset.theme = theme;
    byId("theme").textContent = theme === "dark" ? "Light theme" : "Dark theme";
  };
  byId("theme").onclick = () => {
    localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
    apply();
  };
  system.onchange = apply;
  apply();
}

fill(byId("as-of"), labelled("As of", dayAsked)).onsubmit = (event) => {
  event.preventDefault();
  if (dayAsked.value !== (asOf() ?? "")) go(changed({ asOf: dayAsked.value }));
};
byId("skip").onclick = () => main.focus();
byId("keys").onclick = showKeys;
byId("more").onclick = ({ target }) => (target.ariaExpanded = String(target.ariaExpanded !== "true"));
byId("other-views").onclick = byId("status").onclick = main.onpointerdown = () => (byId("more").ariaExpanded = "false");
history.scrollRestoration = "manual";
offerThemes();
offerBrains();
await introduce();
addEventListener("hashchange", route);
addEventListener("keydown", onKey);
route();
watch(askForToken);
