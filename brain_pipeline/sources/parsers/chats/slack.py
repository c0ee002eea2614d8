"""One day of one channel in a Slack export. Ids become names, and a thread's replies follow its first message."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from brain_pipeline.schema.documents import Parsed, Span
from brain_pipeline.sources.addresses import web_address
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.chats.records import Record, load_export, neighbour_records
from brain_pipeline.sources.parsers.messages import (
    Passage,
    attached,
    heading_over,
    joined,
    label,
    message,
    only_day,
    plain,
    unstyled,
    with_links,
)

_OPENING = re.compile(r"\s*\[\s*\{")
_STAMP = re.compile(r'"ts"\s*:\s*"\d{9,10}\.\d+"')
_MESSAGE = re.compile(r'"type"\s*:\s*"message"|"user"\s*:\s*"[UW][A-Z0-9]+"')
_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_REFERENCE = re.compile(r"<((?:[@#!]|\w+:)[^<>|]+)(?:\|([^<>]*))?>")
_NOTICES = re.compile(r"(?:channel|group)_(?:join|leave|(?:un)?archive)|bot_(?:add|remove)|tombstone|message_\w+")
"""Kinds of message that nobody wrote, and the records of edits, whose result is in the message itself."""


def is_slack(path: str, head: str) -> bool:
    return bool(_OPENING.match(head) and _STAMP.search(head) and _MESSAGE.search(head))


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    listed = load_export(file.long_text(parsed.warnings, separators=" "))
    messages = sorted((each for each in listed if "ts" in each), key=lambda each: float(each["ts"]))
    names = _Names(file, messages)
    days = (name for name in map(posixpath.basename, file.neighbours) if _DAY_FILE.fullmatch(name))
    known = {each.get("ts"): each for each in (*neighbour_records(file, *days), *messages)}
    threads: dict[str, list[Record]] = {}
    for sent in messages:
        if not _NOTICES.fullmatch(sent.get("subtype") or ""):
            threads.setdefault(sent.get("thread_ts") or sent["ts"], []).append(sent)
    for stamp, thread in threads.items():
        goes_on = thread[0]["ts"] != stamp
        first = known.get(stamp) or thread[0].get("root") or {}
        words = label(_said(first, names).text) if goes_on or len(thread) > 1 else ""
        section = f"Thread: {words}" if words else f"Thread of {_time(stamp, file):%F %R}" if goes_on else ""
        blocks = [
            block
            for sent in thread
            for block in message(names.of_sender(sent), _said(sent, names), _time(sent["ts"], file), section)
        ]
        if goes_on and words and blocks:  # Its words were counted on their own day.
            heading = heading_over(section, blocks[0])
            parsed.blocks.append(replace(heading, marks=(Span("literal", 0, len(section)),)))
        parsed.blocks += blocks
    if names.unknown:
        parsed.warnings.append(
            f"no name is known for {', '.join(sorted(names.unknown)[:3])}. Keep the export's users.json beside the "
            "channels' folders."
        )
    folder, name = posixpath.split(file.path)
    if folder and _DAY_FILE.fullmatch(name):
        parsed.title = f"{names.of_channel(posixpath.basename(folder))}, {name.removesuffix('.json')}"
    parsed.stated_on = only_day(parsed.blocks)
    return parsed


class _Names:
    def __init__(self, file: SourceFile, messages: list[Record]) -> None:
        listed = neighbour_records(file, "users.json", "org_users.json", "channels.json", "groups.json", "dms.json")
        # A guest from another workspace is in no list, but her messages carry her profile.
        self._records = {sent.get("user"): sent["user_profile"] for sent in messages if sent.get("user_profile")}
        self._records |= {record.get("id"): record for record in listed}
        self.unknown: set[str] = set()

    def of_id(self, key: str, otherwise: str | None = None) -> str:
        record = self._records.get(key, {})
        profile = record.get("profile") or {}
        choices = (record.get("real_name"), profile.get("real_name"), profile.get("display_name"), record.get("name"))
        name = next(filter(None, choices), otherwise or ("Slackbot" if key == "USLACKBOT" else None))
        if not name and key.startswith(("U", "W")):
            self.unknown.add(key)
        return str(name or key)

    def of_sender(self, sent: Record) -> str:
        bot = sent.get("username") or (sent.get("bot_profile") or {}).get("name")
        return self.of_id(sent.get("user") or (sent.get("comment") or {}).get("user") or "", bot) or "Bot"

    def of_channel(self, folder: str) -> str:
        """The folder of direct messages is named by their id."""
        members = self._records.get(folder, {}).get("members")
        return " and ".join(map(self.of_id, members)) if members else f"#{folder}"


def _said(sent: Record, names: _Names) -> Passage:
    links: list[tuple[str, str]] = []

    def shown(found: re.Match[str]) -> str:
        target, words = _unescaped(found[1]), found[2]
        if target.startswith("@"):
            return names.of_id(target[1:], words)
        if target.startswith("#"):
            return f"#{names.of_id(target[1:], words)}"
        if target.startswith("!"):
            return words or f"@{target[1:].partition('^')[0]}"
        if words and (address := web_address(target)):
            links.append((_unescaped(words), address))
        return words or found[1].removeprefix("mailto:")

    texts = [sent.get("text") or "\n".join(_block_texts(sent.get("blocks") or []))]
    for card in sent.get("attachments") or []:
        # The preview of a link, or a shared message, is another author's text.
        if not (card.get("from_url") or card.get("original_url") or card.get("is_share")):
            texts += [card.get("pretext"), card.get("title"), card.get("text") or card.get("fallback")]
    text = _unescaped(unstyled(_REFERENCE.sub(shown, "\n".join(dict.fromkeys(filter(None, texts))))))
    files = attached(each.get("name") or each.get("title") for each in sent.get("files") or [])
    return joined([with_links(plain(text), links), files], " ")


def _block_texts(blocks: list[Record]) -> Iterator[str]:
    """An app's message may have its text only in its layout."""
    for block in blocks:
        parts = [block.get("text"), *(block.get("fields") or []), *(block.get("elements") or [])]
        yield from (part["text"] for part in parts if isinstance(part, dict) and isinstance(part.get("text"), str))


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _time(stamp: str, file: SourceFile) -> datetime | None:
    return file.local(datetime.fromtimestamp(float(stamp), UTC))
