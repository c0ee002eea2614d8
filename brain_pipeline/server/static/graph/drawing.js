// Draws nodes and edges as SVG, with panning and zooming by pointer and keyboard. Marks keep their size at any zoom.

import { fill, svg } from "../dom.js";
import { abridged, placeLabels } from "./labels.js";

const MARGIN = 70;
const DRAG_THRESHOLD = 4;
const CURVE_STEPS = 16;
/** How many pixels from an edge still mean it: for a mouse, for a finger, and over a node's label. */
const EDGE_REACH = { mouse: 8, touch: 16, label: 1.5 };
const PAN_KEYS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

const radius = (node) => Math.min(17, 3 + 1.4 * Math.log2(1 + node.degree));

/** From a point to a quadratic Bézier curve, which is taken as a chain of straight pieces. */
function distanceTo([start, control, end], [x, y]) {
  const at = (t) => [0, 1].map((axis) => (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * control[axis] + t ** 2 * end[axis]);
  let [least, [x1, y1]] = [Infinity, start];
  for (let step = 1; step <= CURVE_STEPS; step++) {
    const [x2, y2] = at(step / CURVE_STEPS);
    const along = Math.max(0, Math.min(1, ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / ((x2 - x1) ** 2 + (y2 - y1) ** 2 || 1)));
    least = Math.min(least, Math.hypot(x - x1 - along * (x2 - x1), y - y1 - along * (y2 - y1)));
    [x1, y1] = [x2, y2];
  }
  return least;
}

export class Drawing {
  #view = { x: 0, y: 0, scale: 1 };
  #nodes = new Map();
  #edges = [];
  #selected = null;
  #wasDragged = false;
  #aimedAt = null;

  /** `on` has `pick`, which takes an id, and `expand`, and `colour` gives a type's colour. */
  constructor(on, colour) {
    Object.assign(this, { on, colour });
    this.element = svg("svg.drawing", {
      tabindex: 0,
      role: "group",
      "aria-label": "The graph. Arrow keys pan, plus and minus zoom, and 0 fits it. On a node, Enter selects and E expands.",
      onkeydown: (event) => this.#onKey(event),
      onpointerdown: (event) => this.#drag(event),
      onpointermove: (event) => this.#hover(this.#under(event)),
      onpointerleave: () => this.#hover(null),
      // A click's own position is rounded to a whole pixel, which in a busy drawing may lie on another edge.
      onpointerup: (event) => (this.#aimedAt = this.#under(event)),
      onclick: (event) => !this.#wasDragged && event.detail < 2 && this.#aimedAt && this.on.pick(this.#aimedAt),
    });
    this.element.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    new ResizeObserver(() => this.fit()).observe(this.element);
  }

  draw(nodes, edges) {
    const focused = this.element.contains(document.activeElement) && document.activeElement.dataset.id;
    this.#nodes = new Map(nodes.map((node) => [node.id, { node, mark: this.#nodeMark(node) }]));
    this.#edges = edges.map((edge) => ({ edge, mark: this.#edgeMark(edge) }));
    fill(this.element, [...this.#edges, ...this.#nodes.values()].map(({ mark }) => mark));
    this.#nodes.get(focused)?.mark.focus();
    this.select(this.#selected);
  }

  /** Marks a node or an edge, and fades what does not touch it. */
  select(id) {
    this.#selected = id;
    const near = new Set([id]);
    for (const { edge, mark } of this.#edges) {
      const touches = [edge.id, edge.from_node, edge.to_node].includes(id);
      if (touches) near.add(edge.from_node).add(edge.to_node);
      mark.classList.toggle("near", touches);
      mark.classList.toggle("selected", edge.id === id);
    }
    for (const { node, mark } of this.#nodes.values()) {
      mark.classList.toggle("near", near.has(node.id));
      mark.classList.toggle("selected", node.id === id);
    }
    this.element.classList.toggle("focused", near.size > 1);
    this.#place();
  }

  fit() {
    const { width, height } = this.element.getBoundingClientRect();
    if (!this.#nodes.size || !width) return;
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) => {
      const values = [...this.#nodes.values()].map(({ node }) => node[axis]);
      return [Math.min(...values), Math.max(...values)];
    });
    const scale = Math.min(1.6, (width - Math.min(2 * MARGIN, width / 6)) / (right - left || 1), (height - MARGIN) / (bottom - top || 1));
    this.#view = { scale, x: (width - scale * (left + right)) / 2, y: (height - scale * (top + bottom)) / 2 - 6 };
    this.#place();
  }

  zoom(factor, x = this.element.clientWidth / 2, y = this.element.clientHeight / 2) {
    const view = this.#view;
    const change = Math.min(8, Math.max(0.05, view.scale * factor)) / view.scale;
    this.#view = { scale: view.scale * change, x: x - (x - view.x) * change, y: y - (y - view.y) * change };
    this.#place();
  }

  #nodeMark(node) {
    const pick = () => this.on.pick(node.id);
    const onkeydown = (event) => {
      const act = { Enter: pick, " ": pick, e: this.on.expand }[event.key];
      if (!act) return;
      event.preventDefault();
      act(node);
    };
    return svg(
      "g.node",
      {
        tabindex: 0,
        role: "button",
        "aria-label": `${node.name}, ${node.type}`,
        "data-id": node.id,
        "--colour": this.colour(node.type),
        ondblclick: () => this.on.expand(node),
        onkeydown,
      },
      svg("circle", { r: radius(node) }),
      svg("text", abridged(node.name)),
    );
  }

  #edgeMark(edge) {
    return svg("path.edge", { "data-id": edge.id });
  }

  /** The id of what the pointer means. Edges lie too close for the browser's own choice, which is the topmost. */
  #under({ target, clientX, clientY, pointerType }) {
    const node = target.closest(".node")?.dataset.id;
    if (target.matches("circle")) return node;
    const { left, top } = this.element.getBoundingClientRect();
    let [nearest, least] = [node, node ? EDGE_REACH.label : (EDGE_REACH[pointerType] ?? EDGE_REACH.mouse)];
    for (const { edge, curve } of this.#edges) {
      const distance = distanceTo(curve, [clientX - left, clientY - top]);
      if (distance < least) [nearest, least] = [edge.id, distance];
    }
    return nearest;
  }

  #hover(id) {
    for (const { edge, mark } of this.#edges) mark.classList.toggle("hovered", edge.id === id);
    this.element.classList.toggle("pointing", Boolean(id));
  }

  #at(id) {
    const { node } = this.#nodes.get(id);
    return [this.#view.x + node.x * this.#view.scale, this.#view.y + node.y * this.#view.scale];
  }

  #place() {
    const seen = new Map();
    for (const drawn of this.#edges) {
      const { edge, mark } = drawn;
      const ends = [edge.from_node, edge.to_node].sort();
      const [[x1, y1], [x2, y2]] = ends.map((id) => this.#at(id));
      // Further edges between the same two nodes bow to either side, so that each can be clicked.
      const earlier = seen.get(ends.join("\n")) ?? 0;
      seen.set(ends.join("\n"), earlier + 1);
      const bow = 0.2 * Math.ceil(earlier / 2) * (earlier % 2 ? 1 : -1);
      drawn.curve = [[x1, y1], [(x1 + x2) / 2 + bow * (y2 - y1), (y1 + y2) / 2 - bow * (x2 - x1)], [x2, y2]];
      mark.setAttribute("d", `M${drawn.curve[0]}Q${drawn.curve[1]} ${drawn.curve[2]}`);
    }
    const marks = [...this.#nodes.values()].map((each) => ({ ...each, at: this.#at(each.node.id), size: radius(each.node) }));
    for (const { mark, at } of marks) mark.setAttribute("transform", `translate(${at.join(" ")})`);
    const weight = ({ node, mark }) => node.degree + 1e9 * (mark.classList.contains("near") + mark.classList.contains("selected"));
    placeLabels(marks.sort((a, b) => weight(b) - weight(a)), this.element.clientWidth);
  }

  #pan(x, y) {
    this.#view.x += x;
    this.#view.y += y;
    this.#place();
  }

  /** Moves the node under the pointer, or else the whole drawing. */
  #drag(start) {
    const node = this.#nodes.get(start.target.closest(".node")?.dataset.id)?.node;
    const dragging = new AbortController();
    let last = start;
    this.#wasDragged = false;
    const move = (event) => {
      this.#wasDragged ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > DRAG_THRESHOLD;
      if (!this.#wasDragged) return;
      const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
      last = event;
      if (!node) return this.#pan(x, y);
      node.x += x / this.#view.scale;
      node.y += y / this.#view.scale;
      this.#place();
    };
    addEventListener("pointermove", move, { signal: dragging.signal });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => dragging.abort(), { signal: dragging.signal });
  }

  #onWheel(event) {
    event.preventDefault();
    const { left, top } = this.element.getBoundingClientRect();
    this.zoom(Math.exp(-event.deltaY / 500), event.clientX - left, event.clientY - top);
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in PAN_KEYS) this.#pan(...PAN_KEYS[event.key]);
    else if (event.key === "+" || event.key === "=") this.zoom(1.25);
    else if (event.key === "-") this.zoom(0.8);
    else if (event.key === "0") this.fit();
    else if (event.key === "Escape") this.on.pick(null);
    else return;
    event.preventDefault();
  }
}
