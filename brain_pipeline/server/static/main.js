// The frame: navigation, the status light, the theme, the choice of brain, and the token.

import { get, namespace, setToken } from "./api.js";
import { fill, h, link, sentence } from "./dom.js";
import { heading, message, notice } from "./parts.js";
import { findings } from "./views/findings.js";
import { graph } from "./views/graph.js";
import { candidates, memories } from "./views/memories.js";
import { overview } from "./views/overview.js";
import { search } from "./views/search.js";
import { tags } from "./views/tags.js";
import { timeline } from "./views/timeline.js";

const VIEWS = { overview, search, graph, memories, candidates, tags, timeline, findings };
const POLL_MS = 1500;
const UNAUTHORIZED = 401;

const main = document.querySelector("main");
const light = document.getElementById("status");

function route() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const name = Object.hasOwn(VIEWS, path) ? path : "overview";
  const hadFocus = main.contains(document.activeElement);
  const field = main.dataset.view === name && hadFocus && document.activeElement.name;
  main.dataset.view = name;
  document.title = `${sentence(name)} · Second brain`;
  for (const each of document.querySelectorAll("nav a")) each.ariaCurrent = each.hash === link(name) ? "page" : null;
  fill(main, VIEWS[name](Object.fromEntries(new URLSearchParams(query))));
  scrollTo(0, 0);
  const next = main.querySelector(field ? `[name="${field}"]` : "[data-first]") ?? (hadFocus && main);
  if (next) next.focus({ preventScroll: true });
  if (next?.type === "search") next.setSelectionRange(next.value.length, next.value.length);
}

function showStatus({ state, message: text, running, models_loading: isLoading }) {
  const words = state === "ready" ? isLoading && "Loading models…" : text;
  if (light.dataset.shown === `${state} ${words}`) return;
  Object.assign(light.dataset, { state, shown: `${state} ${words}` });
  const step = running?.progress;
  fill(
    light,
    h("strong", sentence(state)),
    words && h("p", message(words)),
    state === "busy" && h("progress", { "aria-label": "Progress", max: step?.total, value: step?.total ? step.done : null }),
  );
}

/** Shows the status, and reloads the part of a view that is marked `data-live` when the brain changes. */
async function poll(before) {
  const status = await get("status").catch((error) => ({ state: "error", message: error.message, code: error.status }));
  showStatus(status);
  if (status.code === UNAUTHORIZED) return askForToken();
  const now = `${status.snapshot} ${status.state} ${status.last?.finished_at}`;
  if (before && now !== before) main.querySelector("[data-live]")?.reload();
  const again = () => (document.hidden ? setTimeout(again, POLL_MS) : poll(now));
  setTimeout(again, POLL_MS);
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
    heading("This server needs its token", message("It is the value of `BRAIN_API_TOKEN` where `brain serve` runs.")),
    sessionStorage.getItem("token") && notice("That token is not the right one."),
    h("form.row", { onsubmit }, field, h("button.primary", "Open")),
  );
  field.focus();
}

async function offerBrains() {
  // If this fails, so does `status`, which shows why.
  const names = await get("brains").catch(() => []);
  const select = document.getElementById("brains");
  fill(select, names.map((name) => h("option", { value: name, selected: name === namespace }, name)));
  select.hidden = names.length < 2;
  select.onchange = () => location.assign(`?${new URLSearchParams({ namespace: select.value })}`);
}

function offerThemes() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
    document.documentElement.dataset.theme = theme;
    button.textContent = theme === "dark" ? "Light theme" : "Dark theme";
  };
  button.onclick = () => {
    localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
    apply();
  };
  system.onchange = apply;
  apply();
}

fill(document.querySelector("nav"), Object.keys(VIEWS).map((name) => h("a", { href: link(name) }, sentence(name))));
document.getElementById("skip").onclick = () => main.focus();
addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, select, dialog")) return;
  event.preventDefault();
  const box = main.querySelector("[type=search]");
  if (box) box.focus();
  else location.hash = link("search");
});
offerThemes();
offerBrains();
route();
poll();
