// A force layout after Fruchterman and Reingold (1991): nodes repel, edges pull, and the step shrinks as it cools.
// It compares all pairs, which is quick for the few hundred nodes that are ever drawn. It uses no randomness.

const SPACING = 62;
const REACH = 7 * SPACING;
const GRAVITY = 0.12;
const LONE_GRAVITY = 0.5;
const WIDENESS = 1.3;
const STEPS = 220;
const SETTLED_MOBILITY = 0.12;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Gives each node an `x` and a `y`. New ones start around `origin`; those that have a place move little. */
export function arrange(nodes, edges, origin = { x: 0, y: 0 }) {
  const bodies = new Map(nodes.map((node) => [node.id, { node, links: 0, mobility: node.x == null ? 1 : SETTLED_MOBILITY }]));
  nodes
    .filter((node) => node.x == null)
    .forEach((node, place) => {
      const radius = (SPACING / 2) * Math.sqrt(place + 1);
      node.x = origin.x + radius * Math.cos(place * GOLDEN_ANGLE);
      node.y = origin.y + radius * Math.sin(place * GOLDEN_ANGLE);
    });
  const all = [...bodies.values()];
  const springs = edges.map((edge) => [bodies.get(edge.from_node), bodies.get(edge.to_node)]);
  for (const body of springs.flat()) body.links++;
  for (let step = 0; step < STEPS; step++) {
    for (const body of all) {
      const gravity = body.links ? GRAVITY : LONE_GRAVITY;
      body.dx = (-gravity * body.node.x) / WIDENESS;
      body.dy = -gravity * body.node.y * WIDENESS;
    }
    for (let first = 0; first < all.length; first++) {
      for (let second = 0; second < first; second++) push(all[first], all[second], repulsion);
    }
    // An edge between two hubs pulls less, or they would end in one knot.
    for (const [from, to] of springs) push(from, to, attraction, 1 / Math.min(from.links, to.links));
    const limit = SPACING * (1 - step / STEPS) ** 2;
    for (const { node, dx, dy, mobility } of all) {
      const scale = Math.min(1, (limit * mobility) / (Math.hypot(dx, dy) || 1));
      node.x += dx * scale;
      node.y += dy * scale;
    }
  }
}

const repulsion = (distance) => (distance < REACH ? SPACING ** 2 / distance : 0);
const attraction = (distance) => -(distance ** 2) / (4 * SPACING);

function push(first, second, force, weight = 1) {
  const x = first.node.x - second.node.x || 0.1;
  const y = first.node.y - second.node.y;
  const distance = Math.sqrt(x * x + y * y);
  const strength = (weight * force(distance)) / distance;
  first.dx += x * strength;
  first.dy += y * strength;
  second.dx -= x * strength;
  second.dy -= y * strength;
}
