// Asks the server how the brain is, shows that, and refreshes the view when the brain has changed.

import { compileButton } from "./actions.js";
import { link } from "./address.js";
import { brain, get, readOverview } from "./api.js";
import { counted, fill, h, sentence } from "./dom.js";
import { message, notice, refresh } from "./parts.js";

const POLL_MS = 1500;
const UNAUTHORIZED = 401;

const light = document.getElementById("status");
const banner = document.getElementById("unfinished");

/** Fills an element only when its words change, so that a screen reader does not repeat them. */
function update(element, key, ...content) {
  if (element.dataset.shown !== key) fill(element, content).dataset.shown = key;
}

function show({ state, message: text, step, models_loading: isLoading, pending_chunks: pending, snapshot }) {
  const words = state === "ready" ? isLoading && "Loading models…" : text;
  const bar = () => h("progress", { "aria-label": "Progress", max: step?.total, value: step?.total ? step.done : null });
  document.body.dataset.state = state;
  update(light, `${state} ${words}`, h("strong", sentence(state)), words && h("a", { href: link("overview") }, message(words)), state === "busy" && bar());
  // Until the first compile is through, and while passages wait for a model, no view may look complete.
  const isBusy = state === "busy";
  const left = pending > 0 ? `This is not complete yet: ${counted(pending, "passage")} still to read.` : isBusy && !snapshot && "The first compile is under way.";
  update(banner, `${left} ${words}`, left && notice(`${left} ${isBusy ? text : "Compile again to go on."}`, isBusy ? bar() : compileButton()));
}

/** Reads the brain's name and zone. If that fails so does `status`, which shows why. */
export async function introduce() {
  await readOverview().catch(() => null);
  const now = new Date();
  const isElsewhere = now.toLocaleString("en") !== now.toLocaleString("en", { timeZone: brain.timezone });
  fill(document.getElementById("name"), brain.name ?? "Second brain");
  fill(document.getElementById("zone"), isElsewhere && `Times are in ${brain.timezone}.`);
}

export async function watch(onUnauthorized) {
  let [snapshot, before] = [brain.snapshot, null];
  while (true) {
    const status = await get("status").catch((error) => ({ state: "error", message: error.message, code: error.status }));
    show(status);
    if (status.code === UNAUTHORIZED) return onUnauthorized();
    // A snapshot is published before its pages are written, so the end of a job counts as a change too.
    const now = `${status.state} ${status.last?.finished_at}`;
    const hasEnded = before && now !== before && status.state !== "busy";
    if (status.code == null && (status.snapshot !== snapshot || hasEnded)) {
      await introduce();
      refresh();
    }
    [snapshot, before] = [status.code == null ? status.snapshot : snapshot, now];
    do await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    while (document.hidden);
  }
}
