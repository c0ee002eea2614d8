// The explorer. The server holds the graph; the page holds only what is drawn, and the address says what that is.

import { complain, toast } from "../actions.js";
import { changed, current, go, link } from "../address.js";
import { brain, post } from "../api.js";
import { counted, fill, h, number } from "../dom.js";
import { searchBox } from "../fields.js";
import { Drawing } from "../graph/drawing.js";
import { arrange } from "../graph/layout.js";
import { edgePanel, hintPanel, legend, matchesPanel, nodePanel } from "../graph/panels.js";
import { empty, heading, loaded, notice } from "../parts.js";

const OPENING_NODES = 60;
const NEIGHBOURS = 30;
const MAX_NODES = 400;
const COLOURS = 9;
const SOURCE_TYPES = ["Document", "Publication"];
const NOT_FOUND = 404;

const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);
const listed = (text) => (text ? text.split("\n") : []);

/** In the address, `node` is the start, `expanded` and `hide` list nodes and types, and the panel shows `pick` or what `find` matches. */
class Explorer {
  hidden = new Set();
  #nodes = new Map();
  #edges = [];
  #totals = { node_types: {}, edge_types: {} };
  #root = null;
  #opened = null;
  #expanded = [];
  #queue = Promise.resolve();

  panel = h("aside.card.stack", { "aria-label": "Details", tabindex: -1 });
  legend = h("div.legend.row.small", { role: "group", "aria-label": "Node types" });
  summary = h("span.muted.small", { role: "status" });
  absence = h("div");
  colour = (type) => `var(--type-${SOURCE_TYPES.includes(type) ? "source" : Math.max(0, this.#allTypes().indexOf(type)) % COLOURS})`;
  drawing = new Drawing({ pick: (id) => this.pick(id), expand: (node) => this.expand(node) }, this.colour);

  get isEmpty() {
    return !sum(this.#totals.node_types);
  }

  node(id) {
    return this.#nodes.get(id);
  }

  types() {
    return this.hidden.size ? this.#allTypes().filter((type) => !this.hidden.has(type)) : [];
  }

  edgesAt(id) {
    return this.#visible().edges.filter((edge) => edge.from_node === id || edge.to_node === id);
  }

  pick(id) {
    go(changed({ pick: id, find: null }));
  }

  startAt(id) {
    go(link("graph", { node: id, hide: current().params.hide }));
  }

  expand(node) {
    if (this.#nodes.size >= MAX_NODES) toast(`${MAX_NODES} nodes are drawn, which is the most. Press Start from here to go on.`);
    else go(changed({ expanded: [...listed(current().params.expanded), node.id].join("\n"), pick: node.id, find: null }));
  }

  toggle(type) {
    const hidden = new Set(listed(current().params.hide));
    if (!hidden.delete(type)) hidden.add(type);
    go(changed({ hide: [...hidden].join("\n") }));
  }

  showMatches(text) {
    go(changed({ find: text, pick: null }));
    this.panel.focus();
  }

  /** Draws what the address says, one address at a time. `isStale` drops what is drawn, as the brain has changed. */
  follow({ isStale = false } = {}) {
    const drawn = this.#queue.then(() => current().view === "graph" && this.#follow(current().params, isStale));
    this.#queue = drawn.catch(() => (this.#opened = null));
    return drawn;
  }

  async #follow({ node, asOf, hide, expanded, pick, find }, isStale) {
    const [opening, wanted] = [JSON.stringify([node, asOf, hide]), listed(expanded)];
    const isAnew = isStale || opening !== this.#opened || this.#expanded.some((id, place) => id !== wanted[place]);
    if (isAnew) {
      this.hidden = new Set(listed(hide));
      await this.#open(node, asOf);
      [this.#opened, this.#expanded] = [opening, []];
    }
    const hasGrown = wanted.length > this.#expanded.length;
    for (const id of wanted.slice(this.#expanded.length)) {
      const limit = Math.min(NEIGHBOURS, MAX_NODES - this.#nodes.size);
      const view = limit > 0 && this.#nodes.has(id) && (await post("graph/explore", { entity: id, types: this.types(), have: [...this.#nodes.keys()], limit, asOf }));
      this.#expanded.push(id);
      if (view) this.#add(view);
      if (view && !isAnew) toast(`${number(view.total - view.remaining)} of ${counted(view.total, "neighbour")} are drawn.`);
    }
    if (isAnew || hasGrown) this.#draw();
    if (find) return this.#show(null, matchesPanel(find, this));
    const [picked, edge] = [this.node(pick ?? this.#root), this.#edges.find((each) => each.id === pick)];
    this.#show(edge?.id ?? picked?.id, edge ? edgePanel(edge, this) : picked ? nodePanel(picked, this) : hintPanel());
  }

  /** Starts from one node, or from the hubs if none is named or it is not in the graph. */
  async #open(entity, asOf) {
    // To leave out some types, the server must be told all the others.
    if (this.hidden.size && this.isEmpty) this.#totals = await post("graph/explore", { limit: 1 });
    const ask = (root) => post("graph/explore", { entity: root, types: this.types(), limit: root ? NEIGHBOURS : OPENING_NODES, asOf });
    fill(this.absence);
    const view = await ask(entity).catch((error) => {
      if (error.status !== NOT_FOUND || !entity) throw error;
      fill(this.absence, notice(error.message));
      return ask();
    });
    this.#root = view.root?.id;
    this.#nodes.clear();
    this.#add(view);
  }

  #allTypes() {
    return [...new Set([...(brain.node_types ?? []), ...Object.keys(this.#totals.node_types)])];
  }

  #show(id, content) {
    const hadFocus = this.panel.contains(document.activeElement);
    this.drawing.select(id);
    fill(this.panel, content).scrollTo(0, 0);
    if (hadFocus) this.panel.focus();
  }

  #add(view) {
    const root = view.root && Object.assign(this.node(view.root.id) ?? { x: 0, y: 0 }, view.root);
    for (const node of root ? [root, ...view.nodes] : view.nodes) this.#nodes.set(node.id, node);
    [this.#edges, this.#totals] = [view.edges, view];
    arrange([...this.#nodes.values()], this.#edges, root ?? undefined);
  }

  #visible() {
    const isShown = (id) => id === this.#root || !this.hidden.has(this.node(id).type);
    return {
      nodes: [...this.#nodes.values()].filter((node) => isShown(node.id)),
      edges: this.#edges.filter((edge) => isShown(edge.from_node) && isShown(edge.to_node)),
    };
  }

  #draw() {
    const { nodes, edges } = this.#visible();
    const { node_types: nodeTypes, edge_types: edgeTypes } = this.#totals;
    const focused = this.legend.contains(document.activeElement) && document.activeElement.value;
    this.drawing.draw(nodes, edges);
    this.drawing.fit();
    fill(this.legend, legend(nodeTypes, nodes, this));
    [...this.legend.querySelectorAll("input")].find((box) => box.value === focused)?.focus();
    fill(this.summary, `${number(nodes.length)} of ${counted(sum(nodeTypes), "node")} · ${number(edges.length)} of ${counted(sum(edgeTypes), "edge")}`);
  }
}

function stageOf(explorer) {
  const { drawing } = explorer;
  const tool = (label, name, onclick) => h("button", { "aria-label": name, onclick }, label);
  const tools = [tool("+", "Zoom in", () => drawing.zoom(1.25)), tool("−", "Zoom out", () => drawing.zoom(0.8)), tool("Fit", null, () => drawing.fit())];
  const box = searchBox("Find a node", current().params.find);
  const onsubmit = (event) => {
    event.preventDefault();
    explorer.showMatches(box.value);
  };
  return [
    h("form.row", { role: "search", onsubmit }, box, h("button.primary", "Find"), h("button", { type: "button", onclick: () => explorer.startAt() }, "Show the hubs")),
    explorer.absence,
    explorer.legend,
    h("div.explorer", h("div.card.canvas", h("div.row.spread.small", explorer.summary, h("div.row", tools)), drawing.element), explorer.panel),
  ];
}

export function graph() {
  const explorer = new Explorer();
  const stage = stageOf(explorer);
  const body = loaded(async () => {
    await explorer.follow({ isStale: true });
    return explorer.isEmpty ? empty("The graph is empty", current().params.asOf ? "No source is as old as that day." : "Add files to the brain, and compile it.") : stage;
  });
  document.querySelector("main").follow = () => (explorer.panel.isConnected ? explorer.follow().catch(complain) : body.reload());
  return [heading("Graph", "Every node and edge shows the words that it came from."), body];
}
