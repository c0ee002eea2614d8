"""Subtitles and transcripts, through webvtt-py. Cues are joined into speakers' turns, and located by the minute."""

import html
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.messages import plain

TURN_SECONDS = 60
"""A longer turn is parted at the next end of a sentence, or at twice this length, so that a locator stays near."""
PAUSE_SECONDS = 4
"""Where nobody is named, a longer silence begins a paragraph."""

_VOICE = re.compile(r"<v(?:\.[\w-]+)*\s+([^<>]+)>")
_TAG = re.compile(r"</?(?:[bicuv]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)
_LABEL = re.compile(r"(?:\[([^\[\]]{1,40})\]:|([^\W\d_][^:,!?\[\]\"]{0,50}):)\s+(?=\S)")
_NEW_VOICE = re.compile(r">>+\s*|-\s+|-(?=[^\W\d_])")
_PARTICLES = frozenset("de van von der den da di del la le bin al".split())


@dataclass
class _Turn:
    speaker: str
    start: int
    end: int
    lines: list[str] = field(default_factory=list)


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    text = file.text(parsed.warnings).strip()
    if not text:
        return parsed
    kind = "vtt" if text.startswith("WEBVTT") else "srt"
    if kind == "srt":  # In WebVTT a line of spaces is part of its cue.
        text = "\n".join(map(str.strip, text.split("\n")))
    try:
        captions = webvtt.from_buffer(io.StringIO(text), format=kind).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise UnreadableSource(
            "it begins neither with WEBVTT nor with a numbered cue. Save it again, or give it the ending .txt."
        ) from error
    if missed := max(0, len(re.findall(r"^ *\d\S{0,20} *--?>", text, re.MULTILINE)) - len(captions)):
        parsed.warnings.append(f"{missed:,} of its cues have broken times or no number, and were left out. Mend them.")
    for turn in _turns(captions):
        said = plain(" ".join(turn.lines))
        block = Block.of_message(turn.speaker, said.text, marks=said.marks) if turn.speaker else Block(said.text)
        minutes = (turn.start // 60, turn.end // 60)
        parsed.blocks.append(replace(block, marks=block.marks or said.marks, lines=minutes, unit="minute"))
    return parsed


def _turns(captions: list[webvtt.Caption]) -> list[_Turn]:
    turns: list[_Turn] = []
    lines = [(caption, *line) for caption in captions for line in _lines(caption)]
    labels = Counter(found[1] or found[2] for *_, text in lines if (found := _LABEL.match(text)))
    speakers = _speakers(labels, len(captions))
    speaker, before = "", None
    for caption, voice, text in lines:
        # Live captions roll: each cue begins with the line that ended the one before.
        if before and before[1] == text and before[0] is not caption and _rolls(before[0], caption):
            before = caption, text
            continue
        before = caption, text
        if is_new := _NEW_VOICE.match(text):
            speaker, text = "", text[is_new.end() :]
        found = None if voice else _LABEL.match(text)
        if found and (found[1] or found[2]) in speakers:
            voice, text = found[1] or found[2], text[found.end() :]
        speaker, start = voice or speaker, caption.start_in_seconds
        if is_new or not turns or turns[-1].speaker != speaker or _is_over(turns[-1], start):
            turns.append(_Turn(speaker, start, start))
        turns[-1].lines.append(text)
        turns[-1].end = caption.end_in_seconds
    return [turn for turn in turns if any(turn.lines)]


def _lines(caption: webvtt.Caption) -> Iterator[tuple[str, str]]:
    """Each line with the voice that its tag names. One cue may hold several voices."""
    parts = ["", *_VOICE.split(caption.raw_text)]
    for voice, said in zip(parts[::2], parts[1::2], strict=True):
        for line in html.unescape(_TAG.sub("", said)).split("\n"):
            if line.strip():
                yield html.unescape(voice).strip(), " ".join(line.split())


def _rolls(before: webvtt.Caption, caption: webvtt.Caption) -> bool:
    """Someone may also just say a thing twice."""
    return before.end == caption.start and max(len(before.lines), len(caption.lines)) > 1


def _speakers(labels: Counter[str], cues: int) -> set[str]:
    """`Ada: ` is one; `Remember this: ` is not. Where most cues have a label, as Zoom's do, any spelling counts."""
    total, speakers = labels.total(), set()
    for label, count in labels.items():
        words = [word for word in re.sub(r"\(.*\)", "", label).split() if word not in _PARTICLES]
        if 0 < len(words) <= 4 and not any(word[0].islower() for word in words):
            is_speaker = 2 * total > cues or total > 1 or len(words) > 1 or label.isupper()
        else:
            is_speaker = 2 * total > cues and (count > 1 or label.islower())
        speakers |= {label} if is_speaker else set()
    return speakers


def _is_over(turn: _Turn, start: int) -> bool:
    if turn.lines[-1].endswith((".", "?", "!", "。")):
        return start - turn.start > TURN_SECONDS or (not turn.speaker and start - turn.end > PAUSE_SECONDS)
    return start - turn.start > 2 * TURN_SECONDS
