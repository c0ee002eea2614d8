"""Takes generated wiki text out of a file, so that a moved or copied page is no evidence for itself."""

import codecs
import re

from brain_pipeline.schema.human import NOTES_MARK, SEAL

ONLY_GENERATED = (
    "it is a generated wiki page, which is no evidence. Move it back, or delete it. To make it a note of your own, "
    f"remove the property {SEAL} and the comment {NOTES_MARK} -->."
)
PARTLY_GENERATED = "it holds a generated wiki page, which is no evidence, so only what a person added was read."

_MARK = rf"^[ \t]*{re.escape(NOTES_MARK)}(?s:.*?)-->"
_SEALED_PAGE = re.compile(
    rf"""^---[ \t]*\n(?:(?!---).*\n)*?(?:[ \t]*|\{{.*)["']?{SEAL}["']?:\s*["']?v1\s(?s:.*?)(?:{_MARK}|\Z)""",
    re.MULTILINE,
)
_UNSEALED_PAGE = re.compile(rf"\A(?:---\n(?s:.*?)\n---\n)?(?P<above>(?s:.*?)){_MARK}", re.MULTILINE)
_TITLE = re.compile(r"^# ", re.MULTILINE)
_CODE_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
_LONE_HEADING = re.compile(r"\s*(?:## \w+\s*)*")


def page_text(content: bytes) -> str:
    """A page's text, however an editor has saved it. Bytes that are no UTF-8 survive being encoded again."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", "replace")
    else:
        text = content.decode("utf-8-sig", "surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def persons_part(content: bytes) -> bytes | None:
    """What is left of a file without its generated pages; None if it holds none."""
    text = page_text(content)
    rest = without_sealed_pages(text)
    if rest == text and NOTES_MARK in text:  # A tool may have dropped the frontmatter.
        rest = _UNSEALED_PAGE.sub(
            lambda page: page[0] if _is_in_code(text, page.end()) else _before_title(page["above"]), text
        )
    if rest == text:
        return None
    return b"" if _LONE_HEADING.fullmatch(rest) else rest.encode(errors="surrogateescape")


def without_sealed_pages(text: str) -> str:
    """A merge of two versions, or a paste, can put a whole page among a person's words."""
    if SEAL not in text:
        return text
    return _SEALED_PAGE.sub(lambda page: page[0] if _is_in_code(text, page.start()) else "", text)


def _before_title(text: str) -> str:
    """Generated text begins with its title, so what stands above that is the note that it was pasted into."""
    return text[: max((title.start() for title in _TITLE.finditer(text)), default=0)]


def _is_in_code(text: str, place: int) -> bool:
    """A page inside a code block is an example."""
    return len(_CODE_FENCE.findall(text, 0, place)) % 2 == 1
