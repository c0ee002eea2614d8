// Buttons that do something, the dialogs that ask first, and the toast that says what happened and offers to undo it.

import { link } from "./address.js";
import { post } from "./api.js";
import { counted, fill, h, number } from "./dom.js";
import { message, refresh } from "./parts.js";

const TOAST_MS = 6000;
const LONG_TOAST_MS = 30_000;
const DOUBLE_CLICK_MS = 500;

const undos = [];
let toastTimer;

export function toast(text, { isError = false, offer } = {}) {
  const place = document.getElementById("toast");
  const close = h("button", { "aria-label": "Close", onclick: () => fill(place) }, "×");
  fill(place, h(isError ? "div.bad" : "div", h("p", message(text)), offer, (isError || offer) && close));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(place), isError || offer ? LONG_TOAST_MS : TOAST_MS);
}

export const complain = (error) => toast(error.message, { isError: true });

/** A button that runs `work` once at a time, and shows what it returns or throws. It keeps the keyboard's focus. */
export function action(label, work, { tone, name } = {}) {
  const onclick = async (event) => {
    if (button.ariaBusy || event.detail > 1) return;
    button.ariaBusy = "true";
    try {
      const outcome = await work(button);
      if (typeof outcome === "string") toast(outcome);
    } catch (error) {
      complain(error);
    } finally {
      button.ariaBusy = null;
    }
  };
  const button = h(tone ? `button.${tone}` : "button", { type: "button", "aria-label": name, title: name, onclick }, label);
  return button;
}

/** A button that changes something, and then refreshes the view.
 *
 * `request` returns the server's reply, or nothing if the person cancelled. `outcome` says what happened.
 * A reply with an `undo_id` can be undone, and any other if `undo` is given. `compiles` is for what shows only then. */
export function change(label, request, outcome, { undo, compiles = false, ...look } = {}) {
  const work = async (button) => {
    // A list that moved at once would put the next item's button under the second click of a double click.
    const pause = new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
    const reply = await request();
    if (!reply) return;
    const back = reply.undo_id ? () => takeBack(reply.undo_id) : undo;
    // After a change that has no undo, `u` must not take back an earlier one in its place.
    if (back) undos.push(back);
    else undos.length = 0;
    toast(outcome.call ? outcome(reply) : outcome, { offer: back && action("Undo", undoLast) });
    if (compiles) post("compile").catch(complain);
    button.closest("[data-item]")?.classList.add("changing");
    await pause;
    await refresh();
  };
  return action(label, work, look);
}

export async function takeBack(undoId, body) {
  const reply = await post(`undo/${undoId}`, body);
  if (reply.needs_compile) post("compile").catch(complain);
  return reply;
}

export async function undoLast() {
  if (!undos.length) return toast("There is nothing to undo.", { offer: h("a", { href: link("corrections") }, "Earlier corrections") });
  const back = undos.pop();
  const reply = await back().catch((error) => {
    undos.push(back);
    throw error;
  });
  toast(reply.needs_compile ? "Undone. It shows when the compile is finished." : "Undone.");
  await refresh();
}

/** Asks in a dialog. It resolves to the values of the fields in `content`, or to null if the person cancels. */
export function ask(content, label, tone = "primary") {
  return new Promise((resolve) => {
    const end = (answer) => {
      dialog.close();
      dialog.remove();
      resolve(answer);
    };
    const onsubmit = (event) => {
      event.preventDefault();
      end(Object.fromEntries(new FormData(event.target)));
    };
    const cancel = h("button", { type: "button", onclick: () => end(null) }, label ? "Cancel" : "Close");
    const buttons = h("div.row.answers", cancel, label && h(`button.${tone}`, label));
    const dialog = h("dialog", { "aria-label": label, oncancel: () => end(null) }, h("form.stack", { onsubmit }, content, buttons));
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** The rarer actions on something, behind one button. */
export function menu(name, ...entries) {
  const close = () => {
    if (place.contains(document.activeElement)) opener.focus({ preventScroll: true });
    place.open = false;
  };
  const opener = h("summary", { "aria-label": name, title: name }, "⋯");
  const place = h("details.menu", { name: "menu", onkeydown: ({ key }) => key === "Escape" && close() }, opener, h("div", { onclick: close }, entries));
  return place;
}

addEventListener("click", ({ target }) => {
  const open = document.querySelector("details.menu[open]");
  if (open && !open.contains(target)) open.open = false;
});

/** What a compile could not read, in words. Empty if it read everything. */
export const unread = ({ failed, skipped }) =>
  [skipped && `${counted(skipped, "file")} skipped for an unknown format`, failed && `${counted(failed, "file")} could not be read`].filter(Boolean).join(", and ");

async function compile() {
  const done = await post("compile").finally(refresh);
  const left = [
    unread(done.files),
    done.away.length && `${counted(done.away.length, "place")} out of reach, and kept as before`,
    done.pending_chunks && `${counted(done.pending_chunks, "passage")} still to read`,
  ].filter(Boolean);
  const outcome = done.changed ? `Compiled: ${counted(done.nodes, "node")}, ${counted(done.edges, "edge")}.` : "Nothing had changed.";
  toast([outcome, ...left.map((each) => `${each}.`)].join(" "), { offer: left.length > 0 && h("a", { href: link("sources") }, "See why") });
}

async function learn() {
  const done = await post("learn/run").finally(refresh);
  const counts = `${counted(done.candidates, "candidate")}, ${number(done.promoted)} promoted, ${number(done.rejected)} rejected`;
  const learned = done.events ? `Learned from ${counted(done.events, "event")}: ${counts}. ` : "";
  if (!done.pending_events) return learned || "There was nothing new to learn.";
  throw new Error(`${learned}Could not learn from ${counted(done.pending_events, "event")}: ${done.failure ?? done.warnings.join(" ")}`);
}

export const compileButton = (tone) => action("Compile", compile, { tone });
export const learnButton = () => action("Learn now", learn);
