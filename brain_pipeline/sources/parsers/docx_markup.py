"""Writes into a Word document's XML what Word works out when it shows the page, and mammoth would lose.

That is the numbers of clauses (ECMA-376 part 1, 17.9), words that are hidden or struck out by a style, and the cells
that a row skips.
"""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from brain_pipeline.sources.list_numbers import integer_or, numeral

LABEL_STYLE = "BrainListLabel"
"""The style of the run that holds a paragraph's indent and its number or bullet."""
LEVELS = 9

_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_BOXES = {"[ ]": "☐□❏❑\uf06f\uf071\uf0a8", "[x]": "☑☒\uf0fd\uf0fe"}
"""Bullets that are checkboxes. Those in the private range are Wingdings."""
_PLACEHOLDER = re.compile(r"%([1-9])")


class Markup:
    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        self._styles = _by(styles, "style", "styleId")
        self._lists = _by(numbering, "num", "numId")
        self._definitions = _by(numbering, "abstractNum", "abstractNumId")
        self._counts: dict[str, dict[int, int]] = {}
        """By definition, since lists that share one count on together: the last number of each level."""
        self._restarted: set[tuple[str, int]] = set()

    def spell_out(self, part: Element) -> None:
        _unwrap(part)
        for paragraph in list(part.iter("{*}p")):
            if next(paragraph.iterancestors("{*}Choice"), None) is None:  # mammoth reads the fallback beside it.
                self._drop_unasserted(paragraph)
                self._label(paragraph)
        for row in part.iter("{*}tr"):
            _fill_row(row)

    def _inherited(self, element: Element, properties: str, style: str) -> Iterator[Element]:
        """An element's own properties, and then those of its style and of the styles that this is based on."""
        yield from element.iterfind(f"{{*}}{properties}")
        yield from self._of_style(_value(element, f"{properties}/{style}"), properties)

    def _of_style(self, name: str | None, properties: str) -> Iterator[Element]:
        seen = set()
        while name and name in self._styles and name not in seen:
            seen.add(name)
            yield from self._styles[name].iterfind(f"{{*}}{properties}")
            name = _value(self._styles[name], "basedOn")

    def _drop_unasserted(self, paragraph: Element) -> None:
        around = list(self._of_style(_value(paragraph, "pPr/pStyle"), "rPr"))
        for run in paragraph.iter("{*}r"):
            properties = [*self._inherited(run, "rPr", "rStyle"), *around]
            if properties and any(_is_on(properties, name) for name in ("strike", "dstrike", "vanish")):
                for text in run.iterfind("{*}t"):
                    text.text = ""

    def _label(self, paragraph: Element) -> None:
        properties = list(self._inherited(paragraph, "pPr", "pStyle"))
        list_id, depth = (_first(properties, f"numPr/{name}") for name in ("numId", "ilvl"))
        if not list_id or list_id not in self._lists or paragraph.find("{*}pPr/{*}rPr/{*}del") is not None:
            return
        definition, levels = self._levels(list_id)
        style = _value(paragraph, "pPr/pStyle")
        by_style = next((n for n, level in levels.items() if style and _value(level, "pStyle") == style), 0)
        number = integer_or(depth, by_style)
        if number not in levels:
            return
        label = self._count(list_id, definition, levels, number)
        own = paragraph.find("{*}pPr")
        for numbered in own.findall("{*}numPr"):
            own.remove(numbered)
        if label and any(text.text for text in paragraph.iter("{*}t")):
            run = _add(paragraph, "r")
            _add(_add(run, "rPr"), "rStyle", LABEL_STYLE)
            _add(run, "t").text = f"{number}{label}"
            own.addnext(run)

    def _levels(self, list_id: str) -> tuple[str, dict[int, Element]]:
        name = _value(self._lists[list_id], "abstractNumId") or ""
        if name in self._definitions and (linked := _value(self._definitions[name], "numStyleLink")):
            shared = (key for key, other in self._definitions.items() if _value(other, "styleLink") == linked)
            name = next(shared, name)
        levels = self._definitions[name].findall("{*}lvl") if name in self._definitions else []
        levels += self._lists[list_id].findall("{*}lvlOverride/{*}lvl")
        return name, {n: level for level in levels if 0 <= (n := integer_or(_attribute(level, "ilvl"), 0)) < LEVELS}

    def _count(self, list_id: str, definition: str, levels: dict[int, Element], depth: int) -> str:
        """Count one more paragraph, and return its number or bullet."""
        counts, level = self._counts.setdefault(definition, {}), levels[depth]
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(above)))
        counts[depth] = counts[depth] + 1 if depth in counts else _start(level)
        for override in self._lists[list_id].iterfind("{*}lvlOverride"):
            start = _value(override, "startOverride")
            if start and _attribute(override, "ilvl") == str(depth) and (list_id, depth) not in self._restarted:
                self._restarted.add((list_id, depth))
                counts[depth] = integer_or(start, 1)
        for below in [n for n in counts if n > depth]:
            if below not in levels or depth < integer_or(_value(levels[below], "lvlRestart"), below):
                del counts[below]
        pattern = _value(level, "lvlText")
        if _value(level, "numFmt") == "bullet":
            return next((f"- {box}" for box, signs in _BOXES.items() if pattern and pattern in signs), "-")

        def written(found: re.Match[str]) -> str:
            n = int(found[1]) - 1
            style = _value(levels[n], "numFmt") if n in levels and not _is_on([level], "isLgl") else None
            return "" if style == "none" else numeral(counts.get(n, 1), _NUMERALS.get(style or "", "1"))

        return _PLACEHOLDER.sub(written, f"%{depth + 1}." if pattern is None else pattern).strip()


def _unwrap(part: Element) -> None:
    """mammoth passes over simple fields, which hold references and captions' numbers, and a few other wrappers."""
    for ruby in part.findall(".//{*}r/{*}ruby"):
        run = ruby.getparent()
        for base in reversed(ruby.findall("{*}rubyBase/*")):
            run.addnext(base)
        run.remove(ruby)
    etree.strip_tags(part, "{*}fldSimple", "{*}dir", "{*}bdo")
    for element in list(part.iter("{*}cr", "{*}ptab")):
        element.tag = element.tag.replace("}cr", "}br").replace("}ptab", "}tab")


def _fill_row(row: Element) -> None:
    """A row may begin to the right of the table's edge, and older files merge across with `hMerge`."""
    cells = row.findall("{*}tc")
    if cells and (skipped := integer_or(_value(row, "trPr/gridBefore"), 0)) > 0:
        filler = _add(row, "tc")
        _add(_add(filler, "tcPr"), "gridSpan", str(skipped))
        cells[0].addprevious(filler)
    first = None
    for cell in cells:
        merge = cell.find("{*}tcPr/{*}hMerge")
        if merge is None or first is None or _attribute(merge, "val") == "restart":
            first = None if merge is None else cell
        else:
            width = sum(integer_or(_value(each, "tcPr/gridSpan"), 1) for each in (first, cell))
            etree.strip_elements(first.find("{*}tcPr"), "{*}gridSpan")
            _add(first.find("{*}tcPr"), "gridSpan", str(width))
            row.remove(cell)


def _by(root: Element | None, tag: str, key: str) -> dict[str, Element]:
    return (
        {} if root is None else {name: each for each in root.iterfind(f"{{*}}{tag}") if (name := _attribute(each, key))}
    )


def _attribute(element: Element, name: str) -> str | None:
    """Strict and transitional files differ in their namespace."""
    value: str | None = element.get(f"{{{etree.QName(element).namespace}}}{name}")
    return value


def _value(element: Element, path: str) -> str | None:
    found = element.find("{*}" + path.replace("/", "/{*}"))
    return None if found is None else _attribute(found, "val")


def _first(properties: list[Element], path: str) -> str | None:
    return next((value for each in properties if (value := _value(each, path)) is not None), None)


def _is_on(properties: list[Element], name: str) -> bool:
    found = next((switch for each in properties for switch in each.iterfind(f"{{*}}{name}")), None)
    return found is not None and _attribute(found, "val") not in ("0", "false", "off")


def _start(level: Element | None) -> int:
    return 1 if level is None else integer_or(_value(level, "start"), 1)


def _add(parent: Element, tag: str, value: str | None = None) -> Element:
    namespace = f"{{{etree.QName(parent).namespace}}}"
    return etree.SubElement(parent, namespace + tag, {} if value is None else {f"{namespace}val": value})
