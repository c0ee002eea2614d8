// A long text, folded to the lines that hold most of its highlights.

import { fill, h } from "./dom.js";

const LETTERS = 480;
const LINE_BREAK = 80;
const LEAD = 100;

/** Where a fold that begins at `start` ends. A line break takes as much room as a line of letters. */
function endFrom(letters, start, room) {
  let end = start;
  while (end < letters.length && room > 0) room -= letters[end++] === "\n" ? LINE_BREAK : 1;
  return end;
}

function fold(letters, spans) {
  if (endFrom(letters, 0, 1.5 * LETTERS) === letters.length) return [0, letters.length];
  const startBefore = ([first]) => {
    const [line, lead] = [letters.lastIndexOf("\n", first) + 1, first - LEAD];
    return line >= lead ? line : Math.min(first, Math.max(lead, letters.indexOf(" ", lead) + 1));
  };
  // A match at the very end of a fold would show without the rest of its sentence.
  const held = ([start, end]) => spans.filter(([first, last]) => first >= start && Math.min(last + LEAD, letters.length) <= end).length;
  const [start, end] = [0, ...spans.map(startBefore)]
    .map((each) => [each, endFrom(letters, each, LETTERS)])
    .reduce((best, each) => (held(each) > held(best) ? each : best));
  const gap = end < letters.length ? letters.slice(0, end + 1).findLastIndex((letter) => /\s/.test(letter)) : end;
  return [start, gap > Math.max(start, end - LEAD) ? gap : end];
}

/** `spans` are the starts and ends to mark. They count code points, and JavaScript's strings do not. */
export function excerpt(text, spans = []) {
  const letters = Array.from(text);
  const between = (start, end) => letters.slice(start, end).join("");
  const marked = (start, end) => {
    const inside = spans.filter(([first, last]) => first >= start && last <= end);
    const ends = [start, ...inside.map(([, last]) => last)];
    const parts = inside.map(([first, last], place) => [between(ends[place], first), h("mark", between(first, last))]);
    return [parts, between(ends.at(-1), end).trimEnd().replace(/\n *-$/, "")];
  };
  const [start, end] = fold(letters, spans);
  const unfold = () => fill(place, marked(0, letters.length)).focus({ preventScroll: true });
  const more = end - start < letters.length && h("button.more", { type: "button", onclick: unfold }, "Show all");
  const place = h("span", { tabindex: -1 }, start > 0 && "… ", marked(start, end), end < letters.length && " …", more);
  return place;
}

/** The line that holds most of the highlights, for the reader to scroll to. */
export function bestLine(text, spans) {
  let end = -1;
  const lines = text.split("\n").map((line) => {
    const start = end + 1;
    end = start + Array.from(line).length;
    return { line, held: spans.filter(([first]) => first >= start && first < end).length };
  });
  const best = lines.reduce((one, other) => (other.held > one.held ? other : one));
  return best.held ? best.line.replace(/^\s*(?:-|\d+\.) (?:\[.\] )?/, "") : "";
}
