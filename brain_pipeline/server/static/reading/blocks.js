// Finds a source's paragraphs, headings, lists and tables again in its passages. Offsets count code points.

const CELL_SEPARATOR = " | ";
const SECTION_SEPARATOR = " > ";
const BULLET = /^(?<indent> *)(?<bullet>[-*•–]|[\w.]+[.)])? *(?:\[(?<box>.)\] )?/;

/** Each block has a `kind`, its `chunk` with that one's `letters`, and a `start` and an `end` in those. */
export function blocksOf(chunk) {
  const letters = Array.from(chunk.text);
  const between = (start, end) => letters.slice(start, end).join("");
  const blocks = [];
  for (const { kind, char_start: start, char_end: end } of chunk.sentences) {
    const last = blocks.at(-1);
    const gap = between(last?.end ?? 0, start);
    const prefix = gap.slice(gap.lastIndexOf("\n") + 1);
    const breaks = { code: false, prose: gap.includes("\n\n"), item: gap.includes("\n") && (gap.includes("\n\n") || prefix.trim() !== "") };
    if (last?.kind === kind && !(breaks[kind] ?? gap.includes("\n"))) last.end = end;
    // A long message's speaker, and the indent of code, stand before the first sentence.
    else blocks.push({ kind, chunk, letters, start: kind === "item" ? start : start - Array.from(prefix).length, end, prefix });
  }
  return blocks.map((block) => {
    const text = between(block.start, block.end);
    if (block.kind === "heading") return { ...block, text, depth: headingDepth(text, chunk.locator) };
    if (block.kind === "row") return { ...block, cells: cellsOf(block, text) };
    if (block.kind !== "item") return block;
    const { indent, bullet, box } = BULLET.exec(block.prefix).groups;
    return { ...block, depth: Math.floor(indent.length / 2), bullet, box };
  });
}

/** A passage's locator lists the headings above it. */
function headingDepth(text, locator) {
  const plain = text.replaceAll("`", "").replace(/\s+/g, " ");
  const path = locator.split(SECTION_SEPARATOR);
  const place = path.findLastIndex((name) => name === plain || name.startsWith(`${plain}, `));
  return place < 0 ? path.length - 1 : place;
}

/** A row reads `Column: value | Column: value`, and each column's name is marked as literal. */
function cellsOf({ chunk, letters, start }, text) {
  const cells = [];
  let from = start;
  for (const part of text.split(CELL_SEPARATOR)) {
    const end = from + Array.from(part).length;
    const name = chunk.marks.find(({ kind, char_start: first, char_end: last }) => kind === "literal" && first === from && last < end && letters[last] === ":");
    if (name) cells.push({ column: letters.slice(from, name.char_end).join(""), start: name.char_end + 2, end });
    else if (cells.at(-1)?.column) cells.at(-1).end = end; // The bar was a part of the value.
    else cells.push({ start: from, end });
    from = end + CELL_SEPARATOR.length;
  }
  const seen = {};
  // Two columns may have one name, and some have none.
  return cells.map((cell) => ({ ...cell, key: `${cell.column ?? ""}\n${(seen[`_${cell.column}`] = (seen[`_${cell.column}`] ?? 0) + 1)}` }));
}

/** Joins neighbouring rows into tables, and items into lists. Each group has a `kind` and `blocks`. */
export function grouped(blocks) {
  const groups = [];
  for (const block of blocks) {
    const last = groups.at(-1);
    const isSameTable = () => block.cells.some(({ key }) => last.columns.includes(key));
    const goesOn = last?.kind === block.kind && !block.divider && (block.kind === "item" || (block.kind === "row" && isSameTable()));
    if (!goesOn) groups.push({ kind: block.kind, blocks: [], columns: [] });
    const { blocks: members, columns } = groups.at(-1);
    members.push(block);
    // A row leaves out its empty cells, so a column may first show in a later one.
    block.cells?.forEach(({ key }, place) => columns.includes(key) || columns.splice(columns.indexOf(block.cells[place - 1]?.key) + 1, 0, key));
  }
  return groups;
}
