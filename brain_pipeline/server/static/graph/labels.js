// Puts each label on a free side of its node, or hides it. Zooming in makes room for more.

const HEIGHT = 14;
const GAP = 2;
const [FIRST_LETTERS, LAST_LETTERS] = [13, 10];

/** The names of a team's minutes differ only at their ends, so a long name that ends in a number loses its middle. */
export function abridged(name) {
  const letters = [...name];
  if (letters.length <= FIRST_LETTERS + LAST_LETTERS + 3) return name;
  const end = /\d$/.test(name) ? letters.slice(-LAST_LETTERS) : [];
  return [...letters.slice(0, FIRST_LETTERS + LAST_LETTERS - end.length), "…", ...end].join("");
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "11.5px system-ui, sans-serif";

const box = (x, y, width, height) => ({ left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2 });
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** `marks` come in the order of their claim to a label. The first always gets one. */
export function placeLabels(marks, canvasWidth) {
  const taken = marks.map(({ at, size }) => box(...at, 2 * size, 2 * size));
  marks.forEach(({ mark, at: [x, y], size }, place) => {
    const text = mark.querySelector("text");
    const width = Number((text.dataset.width ??= ruler.measureText(text.textContent).width + 2 * GAP));
    const [across, down] = [size + GAP + width / 2, size + 1 + HEIGHT / 2];
    const sides = [[0, down], [0, -down], [across, 0], [-across, 0]];
    const boxAt = ([dx, dy]) => box(x + dx, y + dy, width, HEIGHT);
    const isFree = (wanted) => wanted.left > 0 && wanted.right < canvasWidth && !taken.some((other) => overlap(wanted, other));
    const side = sides.find((each) => isFree(boxAt(each))) ?? (place === 0 ? sides[0] : null);
    if (side) taken.push(boxAt(side));
    mark.classList.toggle("unlabelled", !side);
    text.setAttribute("transform", `translate(${(side ?? sides[0]).join(" ")})`);
  });
}
