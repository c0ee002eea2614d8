"""The folder layouts of exports: which files are one app's, which only repeat others, and which need a neighbour.

A file's neighbours enter its version, so it is read again when one of them changes.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from brain_pipeline.sources.parsers import CHATGPT, CLAUDE, SLACK, head_of

_SLACK_LISTS = ("users.json", "org_users.json", "channels.json", "groups.json", "dms.json")
_RECORDS = {
    "slack": (*_SLACK_LISTS, "mpims.json", "integration_logs.json", "canvases.json", "lists.json", "content_flags.json",
              "file_conversations.json", "huddle_transcripts.json"),
    "chatgpt": ("chat.html", "user.json", "user_settings.json", "message_feedback.json", "model_comparisons.json",
                "shared_conversations.json", "export_manifest.json"),
    "claude": ("users.json",),
}  # fmt: skip
"""What an export holds beside its conversations: lists of accounts, logs, and the same text again."""

_SLACK_DAY = re.compile(r"((?:.*/)?)[^/]+/\d{4}-\d\d-\d\d\.json")
_CONVERSATIONS = re.compile(r"((?:.*/)?)conversations[^/]*\.json")
_LOGSEQ_CONFIG = "logseq/config.edn"
_NOTION_TABLE = re.compile(r"(.* [0-9a-f]{32})_all\.csv")
_TIMESTAMP = re.compile(r'"(thread_)?ts"\s*:\s*"(\d+\.\d+)"')
_BLOCK_ID = re.compile(r"\bid:: ([0-9a-f-]{36})|\(\(([0-9a-f-]{36})\)\)")
_MAIL_ENDINGS = (".eml", ".mbox", ".mbx", "/mbox")
_MAIL_IDS = re.compile(rb"^(message-id|references|in-reply-to):((?:[\s,]*<[^<>\s]+>)+)", re.IGNORECASE | re.MULTILINE)


class Survey(NamedTuple):
    """What a file's bytes say about its place in an export. It is kept by content, so each file is looked at once."""

    format: str | None
    defines: list[str]
    """Threads that begin in it, its blocks that have an id, or the ids of its mails."""
    uses: list[str]
    """Of mail: for each reply the ids of the mails before it, the oldest first, with spaces between."""


@dataclass
class Placement:
    format: str | None = None
    """The parser's, where the folder decides it."""
    neighbours: list[str] = field(default_factory=list)
    skipped: str | None = None
    """Why it is not read."""
    missing: list[str] = field(default_factory=list)
    """The mails that are known only from its quotes."""


Look = Callable[[str, Callable[[str, bytes], Survey]], Survey]
"""Applies a function to the path and bytes of a file."""


def place_files(paths: Collection[str], look: Look) -> dict[str, Placement]:
    """What is particular about those paths of one source folder that belong to an export."""
    placed: dict[str, Placement] = defaultdict(Placement)
    roots: set[tuple[str, str]] = set()
    channels: dict[str, dict[str, Survey]] = defaultdict(dict)
    for path in paths:
        if path.endswith(".json"):
            found = _SLACK_DAY.fullmatch(path) or _CONVERSATIONS.fullmatch(path)
            if found and (survey := look(path, _survey_chat)).format:
                roots.add((found[1], survey.format))
                lists = {"slack": _SLACK_LISTS, "claude": ("users.json",)}.get(survey.format, ())
                placed[path].neighbours += (found[1] + name for name in lists if found[1] + name in paths)
                channels[posixpath.dirname(path)][path] = survey
        elif f"/{path}".endswith(f"/{_LOGSEQ_CONFIG}"):
            _place_logseq(path.removesuffix(_LOGSEQ_CONFIG), paths, look, placed)
        elif path.endswith(".csv") and (found := _NOTION_TABLE.fullmatch(path)) and f"{found[1]}.csv" in paths:
            placed[f"{found[1]}.csv"].skipped = f"it is one view of {posixpath.basename(path)}, which is read."
    for surveys in channels.values():
        _join(surveys, placed)
    _place_quotes(
        {path: look(path, _survey_mail) for path in paths if f"/{path}".lower().endswith(_MAIL_ENDINGS)}, placed
    )
    for root, app in roots:
        for path in _present((root + name for name in _RECORDS[app]), paths):
            placed[path].skipped = "it is one of an export's own records. The conversations beside it are read."
    return placed


def _place_logseq(root: str, paths: Collection[str], look: Look, placed: dict[str, Placement]) -> None:
    pages: dict[str, Survey] = {}
    for path in paths:
        if path.startswith((f"{root}logseq/", f"{root}whiteboards/", f"{root}draws/")):
            placed[path].skipped = "it is one of Logseq's backups, drawings or settings."
        elif path.startswith((f"{root}pages/", f"{root}journals/")) and path.lower().endswith((".md", ".markdown")):
            placed[path].format, pages[path] = "logseq", look(path, _survey_page)
    _join(pages, placed)


def _join(surveys: dict[str, Survey], placed: dict[str, Placement]) -> None:
    """Give each file the ones that define what it uses."""
    home = {key: path for path in sorted(surveys, reverse=True) for key in surveys[path].defines}
    for path, survey in surveys.items():
        placed[path].neighbours += sorted({home[key] for key in survey.uses if key in home} - {path})


def _place_quotes(mails: dict[str, Survey], placed: dict[str, Placement]) -> None:
    """Give each mail that no file holds to the first file that quotes it."""
    given = {key for survey in mails.values() for key in survey.defines}
    for path in sorted(mails):
        for thread in mails[path].uses:
            if missing := list(takewhile(lambda key: key not in given, reversed(thread.split()))):
                placed[path].missing += missing
                given.update(missing)


def _present(wanted: Iterable[str], paths: Collection[str]) -> list[str]:
    return [path for path in wanted if path in paths]


def _survey_chat(path: str, data: bytes) -> Survey:
    head = head_of(data)
    parser = next((parser for parser in (CHATGPT, CLAUDE, SLACK) if parser.recognises(path, head)), None)
    if parser is not SLACK:
        return Survey(parser.format if parser else None, [], [])
    stamps = _TIMESTAMP.findall(head_of(data, len(data)))
    threads = {stamp for is_thread, stamp in stamps if is_thread}
    own = {stamp for is_thread, stamp in stamps if not is_thread}
    return Survey(SLACK.format, sorted(threads & own), sorted(threads - own))


def _survey_mail(path: str, data: bytes) -> Survey:
    own, threads = set(), []
    for header in _MAIL_IDS.finditer(data):
        ids = re.findall(r"<[^<>]+>", header[2].decode("latin-1"))
        if header[1].lower() == b"message-id":
            own.update(ids)
        else:
            threads.append(ids)
    unanswered = sorted((ids for ids in threads if ids[-1] not in own), key=len, reverse=True)
    return Survey("mail", sorted(own), [" ".join(ids) for ids in unanswered])


def _survey_page(path: str, data: bytes) -> Survey:
    ids = _BLOCK_ID.findall(head_of(data, len(data)))
    return Survey("logseq", [own for own, _ in ids if own], [other for _, other in ids if other])
