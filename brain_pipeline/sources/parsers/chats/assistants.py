"""ChatGPT's and Claude's `conversations.json`. Of each conversation, only the branch that was kept is read."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.sources.decode import tidy
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.chats.records import Record, load_export, neighbour_records
from brain_pipeline.sources.parsers.markdown import fragment_blocks
from brain_pipeline.sources.parsers.messages import (
    Passage,
    attached,
    heading_over,
    joined,
    message,
    of_blocks,
    only_day,
    plain,
)

USER = "User"
"""The speaker, where the export does not name the account's owner."""

_CHATGPT = re.compile(r'"mapping"\s*:\s*\{\s*"[^"]*"\s*:\s*\{\s*"(?:id|message|parent|children)"')
_CLAUDE = re.compile(r'"chat_messages"\s*:\s*\[')
_CITATION = re.compile(r"( ?)\ue200([^\ue200\ue201]*)\ue201| ?【\d+(?::\d+)?†[^【】]*】|[\ue203\ue204\ue206]")
_MARKUP = re.compile(r"[*_`|\[<~#\\&]|^\s*(?:[-+>]|\d+[.)]) ", re.MULTILINE)
_MILLISECONDS = 1e11
"""As seconds, a larger time would be after the year 5000."""


class _Turn(NamedTuple):
    speaker: str
    said: Passage
    at: datetime | None


def is_chatgpt(path: str, head: str) -> bool:
    return bool(_CHATGPT.search(head))


def is_claude(path: str, head: str) -> bool:
    return bool(_CLAUDE.search(head))


def parse_chatgpt(file: SourceFile) -> Parsed:
    return _parse(file, lambda record: isinstance(record.get("mapping"), dict), _chatgpt_turns)


def parse_claude(file: SourceFile) -> Parsed:
    owners = {user.get("uuid"): user.get("full_name") for user in neighbour_records(file, "users.json")}
    return _parse(file, lambda record: "chat_messages" in record, lambda record: _claude_turns(record, owners))


def _parse(
    file: SourceFile, is_conversation: Callable[[Record], bool], turns: Callable[[Record], Iterator[_Turn]]
) -> Parsed:
    parsed, titles = Parsed([]), []

    def take(record: Record) -> Record | None:
        """The decoder calls it as each object closes, so only one conversation is ever held as objects."""
        if not is_conversation(record):
            return record
        title = " ".join(tidy(str(record.get("title") or record.get("name") or "")).split())
        titles.append(title)
        section, blocks, at = title or f"conversation {len(titles)}", list[Block](), None
        for turn in turns(record):
            at = file.local(turn.at) or at
            blocks += message(turn.speaker, turn.said, at, section)
        parsed.blocks += [heading_over(title, blocks[0]), *blocks] if title and blocks else blocks
        return None

    load_export(file.long_text(parsed.warnings, separators=" "), take)
    parsed.title, parsed.stated_on = titles[0] if len(titles) == 1 else None, only_day(parsed.blocks)
    return parsed


def _branch(nodes: Mapping[str, Record], leaf: str | None, parent_key: str) -> list[Record]:
    """From the root down to the leaf."""
    path: dict[str, Record] = {}
    while leaf in nodes and leaf is not None and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = nodes[leaf].get(parent_key)
    return list(path.values())[::-1]


def _chatgpt_turns(conversation: Record) -> Iterator[_Turn]:
    nodes, leaf = conversation["mapping"], conversation.get("current_node")
    if leaf not in nodes:
        parents = {node.get("parent") for node in nodes.values()}
        leaves = [key for key in reversed(nodes) if key not in parents]
        leaf = max(leaves, key=lambda key: (nodes[key].get("message") or {}).get("create_time") or 0, default=None)
    at = conversation.get("create_time")
    for sent in filter(None, (node.get("message") for node in _branch(nodes, leaf, "parent"))):
        role, content = (sent.get("author") or {}).get("role"), sent.get("content") or {}
        metadata, at = sent.get("metadata") or {}, sent.get("create_time") or at
        # What is addressed to a tool, and the model's reasoning, are not shown as the conversation.
        is_shown = sent.get("recipient") in (None, "all") and not metadata.get("is_visually_hidden_from_conversation")
        if role in ("user", "assistant") and is_shown:
            parts = (part.get("text") if isinstance(part, dict) else part for part in content.get("parts") or [])
            text = "\n\n".join(part for part in parts if isinstance(part, str))
            said = plain(text) if role == "user" else _rendered(_CITATION.sub(_cited, text))
            files = attached(each.get("name") for each in metadata.get("attachments") or [])
            moment = datetime.fromtimestamp(at / (1000 if at > _MILLISECONDS else 1), UTC) if at else None
            yield _Turn(USER if role == "user" else "ChatGPT", joined([said, files]), moment)


def _cited(found: re.Match[str]) -> str:
    """A citation shows nothing. An `entity` stands for a name in the sentence, the second of its values."""
    kind, _, values = (found[2] or "").partition("\ue202")
    names = re.findall(r'"([^"]*)"', values) if kind == "entity" else []
    return found[1] + names[1] if len(names) > 1 else ""


def _claude_turns(conversation: Record, owners: Mapping[Any, Any]) -> Iterator[_Turn]:
    messages = conversation["chat_messages"] or []
    nodes = {sent.get("uuid"): sent for sent in messages}
    parents = {sent.get("parent_message_uuid") for sent in messages} - {None}
    if parents & nodes.keys():  # Older exports do not say which message answers which.
        leaves = [key for key in reversed(nodes) if key not in parents]
        latest = max(leaves, key=lambda key: nodes[key].get("created_at") or "", default=None)
        leaf = conversation.get("current_leaf_message_uuid")
        messages = _branch(nodes, leaf if leaf in nodes else latest, "parent_message_uuid")
    owner = owners.get((conversation.get("account") or {}).get("uuid")) or USER
    for sent in messages:
        # `text` joins all the parts, the model's thinking among them, so it serves only where there are none.
        parts = [part.get("text") or "" for part in sent.get("content") or [] if part.get("type") == "text"]
        text = "\n\n".join(parts) if sent.get("content") else sent.get("text") or ""
        is_answer = sent.get("sender") == "assistant"
        files = [*(sent.get("attachments") or []), *(sent.get("files") or [])]
        pasted = (plain(each.get("extracted_content") or "") for each in files)
        said = [_rendered(text) if is_answer else plain(text), attached(each.get("file_name") for each in files)]
        at = None
        with suppress(ValueError):
            at = datetime.fromisoformat(sent.get("created_at") or conversation.get("created_at") or "")
        yield _Turn("Claude" if is_answer else owner, joined([*said, *pasted]), at)


def _rendered(markdown: str) -> Passage:
    return of_blocks(fragment_blocks(tidy(markdown))) if _MARKUP.search(markdown) else plain(markdown)
