import { compileButton, learnButton } from "../actions.js";
import { link } from "../address.js";
import { get, readOverview } from "../api.js";
import { counted, fill, h, number, sentence, worded } from "../dom.js";
import { empty, heading, loaded, notice } from "../parts.js";
import { moment } from "../time.js";

const figure = (value, label, href) => h("a.card.figure", { href }, h("strong", number(value)), h("span.muted", label));
const facts = (pairs) => h("dl", pairs.filter(Boolean).map(([name, value]) => h("div", h("dt", name), h("dd", value))));

function lastRun({ last_run: run, snapshot, failed, skipped, folders }) {
  const unread = (count, status) => (count ? h("a", { href: link("sources", { status }) }, counted(count, "file")) : "None");
  const files = run && `${number(run.files_added)} added, ${number(run.files_changed)} changed, ${number(run.files_removed)} removed`;
  return h(
    "section.card",
    h("h2", "Last compile"),
    run
      ? facts([
          ["Published", moment(run.published_at)],
          ["Snapshot", snapshot === run.snapshot_id ? snapshot : `${snapshot}, restoring ${run.snapshot_id}`],
          ["Sources", files],
          ["Unreadable", unread(failed, "failed")],
          ["Skipped", unread(skipped, "skipped")],
        ])
      : empty("Nothing is compiled yet", `Press Compile to read ${folders.map((folder) => `\`${folder}\``).join(" and ")}.`),
  );
}

const learning = (memory) =>
  h(
    "section.card",
    h("h2", "Learning"),
    facts([
      ["Last learned", memory.last_learned_at ? moment(memory.last_learned_at) : "Never"],
      ["Events", h("a", { href: link("timeline") }, number(memory.events))],
      ["Not learned yet", number(memory.pending_events)],
      ["Tags", h("a", { href: link("tags") }, `${number(memory.important_tags)} important, ${number(memory.secondary_tags)} secondary`)],
    ]),
  );

function bars(title, counts, href, none) {
  const rows = Object.entries(counts).sort((a, b) => b[1] - a[1]);
  const bar = ([name, count]) =>
    h("a.bar", { href: href(name), "--share": count / rows[0][1] }, h("span", worded(name)), h("i"), h("span", number(count)));
  return h("section.card", h("h2", title), rows.length ? rows.map(bar) : h("p.muted", none));
}

export function overview() {
  const head = heading("Overview", "", learnButton(), compileButton("primary"));
  const body = loaded(async () => {
    const [brain, status] = await Promise.all([readOverview(), get("status")]);
    const { by_state: states, by_kind: kinds } = brain.memory;
    fill(head.querySelector("p"), `${sentence(brain.domain)} domain · ${counted(brain.chunks, "passage")} · ${counted(brain.pages, "wiki page")}`);
    return [
      [...status.errors, ...(brain.snapshot ? status.warnings : [])].map((each) => notice(each)),
      h(
        "div.figures",
        figure(brain.sources, "Sources", link("sources")),
        figure(brain.nodes, "Nodes", link("graph")),
        figure(brain.edges, "Edges", link("graph")),
        figure(states.active ?? 0, "Memories", link("memories", { kind: "all" })),
        figure((states.draft ?? 0) + (states.reviewed ?? 0), "To review", link("candidates")),
      ),
      h(
        "div.columns",
        lastRun(brain),
        learning(brain.memory),
        bars("Findings", brain.findings, (kind) => link("findings", { kind }), "There are none."),
        bars("Memories", kinds, (kind) => link("memories", { kind }), "There are none yet."),
      ),
    ];
  });
  return [head, body];
}
