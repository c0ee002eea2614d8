// The explorer. The server holds the graph; the page holds only what is drawn.

import { post } from "../api.js";
import { counted, fill, h, link, number } from "../dom.js";
import { Drawing } from "../graph/drawing.js";
import { arrange } from "../graph/layout.js";
import { edgePanel, hintPanel, legend, matchesPanel, nodePanel } from "../graph/panels.js";
import { action, empty, heading, loaded, searchBox, toast } from "../parts.js";

const OPENING_NODES = 60;
const NEIGHBOURS = 30;
const MAX_NODES = 400;
const COLOURS = 9;
const SOURCE_TYPES = ["Document", "Publication"];

const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);

class Explorer {
  hidden = new Set();
  #nodes = new Map();
  #edges = [];
  #totals = { node_types: {}, edge_types: {} };
  #root = null;
  #isExpanded = false;
  #latest = 0;

  panel = h("aside.card.stack", { "aria-label": "Details", tabindex: -1 });
  legend = h("div.legend.row.small", { role: "group", "aria-label": "Node types" });
  summary = h("span.muted.small", { role: "status" });
  complain = (error) => toast(error.message, true);
  colour = (type) =>
    `var(--type-${SOURCE_TYPES.includes(type) ? "source" : Object.keys(this.#totals.node_types).indexOf(type) % COLOURS})`;
  drawing = new Drawing(
    {
      node: (node) => this.showNode(node),
      edge: (edge) => this.showEdge(edge),
      expand: (node) => this.expand(node).then((outcome) => outcome && toast(outcome), this.complain),
    },
    this.colour,
  );

  get isEmpty() {
    return !sum(this.#totals.node_types);
  }

  node(id) {
    return this.#nodes.get(id);
  }

  types() {
    return this.hidden.size ? Object.keys(this.#totals.node_types).filter((type) => !this.hidden.has(type)) : [];
  }

  edgesAt(id) {
    return this.#visible().edges.filter((edge) => edge.from_node === id || edge.to_node === id);
  }

  /** Starts anew from one node, or from the graph's hubs. */
  async open(entity) {
    const turn = ++this.#latest;
    const view = await post("graph/explore", { entity, types: this.types(), limit: entity ? NEIGHBOURS : OPENING_NODES });
    if (turn !== this.#latest) return;
    [this.#root, this.#isExpanded] = [view.root?.id, false];
    this.#nodes.clear();
    this.#add(view);
    if (this.panel.isConnected) history.replaceState(null, "", link("graph", { node: this.#root }));
  }

  async expand(node) {
    const limit = Math.min(NEIGHBOURS, MAX_NODES - this.#nodes.size);
    if (limit < 1) return `${MAX_NODES} nodes are drawn, which is the most. Press Start from here to go on.`;
    const turn = ++this.#latest;
    const view = await post("graph/explore", { entity: node.id, types: this.types(), have: [...this.#nodes.keys()], limit });
    if (turn !== this.#latest) return;
    this.#isExpanded = true;
    this.#add(view);
    return `${number(view.total - view.remaining)} of ${counted(view.total, "neighbour")} are drawn.`;
  }

  /** What a person has expanded is only hidden. A view that they have not built on is chosen again. */
  async toggle(type) {
    if (!this.hidden.delete(type)) this.hidden.add(type);
    this.#draw();
    if (!this.#isExpanded && this.hidden.size < Object.keys(this.#totals.node_types).length) await this.open(this.#root);
  }

  showNode(node) {
    this.#show(node?.id, node ? nodePanel(node, this) : hintPanel());
  }

  showEdge(edge) {
    this.#show(edge.id, edgePanel(edge, this));
  }

  showMatches(text) {
    this.#show(null, matchesPanel(text, this));
    this.panel.focus();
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
    this.#draw();
    this.drawing.fit();
    this.showNode(root);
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
    fill(this.legend, legend(nodeTypes, nodes, this));
    [...this.legend.querySelectorAll("input")].find((box) => box.value === focused)?.focus();
    fill(this.summary, `${number(nodes.length)} of ${counted(sum(nodeTypes), "node")} · ${number(edges.length)} of ${counted(sum(edgeTypes), "edge")}`);
  }
}

function stage(explorer) {
  const { drawing } = explorer;
  const tool = (label, name, onclick) => h("button", { "aria-label": name, onclick }, label);
  const tools = [tool("+", "Zoom in", () => drawing.zoom(1.25)), tool("−", "Zoom out", () => drawing.zoom(0.8)), tool("Fit", null, () => drawing.fit())];
  const box = searchBox("Find a node by name");
  const onsubmit = (event) => {
    event.preventDefault();
    explorer.showMatches(box.value);
  };
  return [
    h("form.row", { role: "search", onsubmit }, box, h("button.primary", "Find"), action("Show the hubs", () => explorer.open())),
    explorer.legend,
    h("div.explorer", h("div.card.canvas", h("div.row.spread.small", explorer.summary, h("div.row", tools)), drawing.element), explorer.panel),
  ];
}

export const graph = ({ node }) => [
  heading("Graph", "Every node and edge shows the words that it came from."),
  loaded(async () => {
    const explorer = new Explorer();
    await explorer.open(node);
    return explorer.isEmpty ? empty("The graph is empty", "Add files to the brain, and compile it.") : stage(explorer);
  }),
];
