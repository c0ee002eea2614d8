// What the views of a node share: the way between them, and the corrections.

import { ask, change, menu } from "./actions.js";
import { asOf, link } from "./address.js";
import { brain, post } from "./api.js";
import { h } from "./dom.js";
import { choice, labelled, nodeField } from "./fields.js";
import { tabs } from "./parts.js";

const SOON = "It shows when the compile is finished.";

export const nodeTabs = (id, chosen) =>
  tabs("Views of this", [
    ["Page", link("page", { id }), chosen === "page"],
    ["History", link("history", { id }), chosen === "history"],
    ["Ledger", link("ledger", { about: id, kind: "all", status: "all" })],
    ["Graph", link("graph", { node: id })],
  ]);

export const markWrong = (id, name) =>
  !asOf() && change("Mark as wrong", () => post("graph/wrong", { id }), `Marked ${name} as wrong. ${SOON}`, { compiles: true });

/** A source's node is corrected by editing its file, so it has none. */
export function nodeCorrections({ id, name, type }) {
  if (asOf() || !brain.node_types?.includes(type)) return null;
  const retype = async () => {
    const others = Object.fromEntries(brain.node_types.filter((each) => each !== type).map((each) => [each, each]));
    const answer = await ask([h("h2", { dir: "auto" }, `What is ${name}?`), labelled("Type", choice("type", "Type", others))], "Change the type");
    return answer && post("graph/retype", { id, ...answer });
  };
  const mergeInto = async () => {
    const [field, names] = nodeField("keep", "");
    field.required = true;
    const answer = await ask([h("h2", { dir: "auto" }, `What is ${name} the same as?`), labelled("The page to keep", [field, names])], "Merge");
    return answer && post("graph/merge", { other: id, ...answer });
  };
  return menu(
    "Correct this",
    change("Change the type…", retype, `Changed the type of ${name}. ${SOON}`, { compiles: true }),
    change("Merge into another…", mergeInto, `Merged. ${SOON}`, { compiles: true }),
    markWrong(id, name),
  );
}

export const merge = (keep, other) =>
  change("Merge", () => post("graph/merge", { keep, other }), `Merged. ${SOON}`, { compiles: true, tone: "primary" });
