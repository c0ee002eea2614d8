"""Rules, from memories and from notes, and the choice among them. No model takes part, so it never varies."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

import polars as pl

from brain_pipeline.core.terms import token_terms, words
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.bundle import Rule
from brain_pipeline.schema.memories import Memory, Severity

SEVERITIES: tuple[Severity, ...] = get_args(Severity)


def memory_rules(memories: Iterable[Memory]) -> list[Rule]:
    fields = {"id", "text", "confidence", "triggers", "activities"}
    return [Rule(**each.model_dump(include=fields), severity=each.severity or "normal") for each in memories]


def note_rules(tables: Frames) -> tuple[list[Rule], list[str]]:
    """The notes whose frontmatter has `kind: rule`, and a warning for each of their values that cannot be used."""
    notes = tables["sources"].filter(pl.col("properties").str.contains('(?i)"rule"'), origin="file", status="ok")
    rules: list[Rule] = []
    warnings: list[str] = []
    for source_id, path, title, stored in (
        notes.select("source_id", "path", "title", "properties").sort("source_id").rows()
    ):
        fields = {name.lower(): value for name, value in json.loads(stored).items()}
        if str(fields.get("kind")).lower() == "rule":
            text = " ".join(tables["chunks"].filter(source_id=source_id).sort("ordinal")["text"]) or title
            faults: list[str] = []
            rules.append(_note_rule(source_id, text, fields, faults))
            warnings += (f"in the rule {path}, {fault}" for fault in faults)
    return rules, warnings


def always_on(rules: Iterable[Rule]) -> list[Rule]:
    return sorted((rule for rule in rules if not rule.triggers and not rule.activities), key=_precedence)


def triggered(rules: Iterable[Rule], prompt: str, activities: Sequence[str], language: str) -> list[Rule]:
    """The rules with a trigger in the prompt or one of the activities. Those with the most matches come first."""
    said, doing = _stems(prompt, language), {_stems(activity, language) for activity in activities}
    chosen = []
    for rule in rules:
        matched = [activity for activity in rule.activities if _stems(activity, language) in doing]
        matched += (trigger for trigger in rule.triggers if _is_said(trigger, prompt, said, language))
        if matched:
            chosen.append(rule.model_copy(update={"matched": matched}))
    return sorted(chosen, key=lambda rule: (-len(rule.matched), *_precedence(rule)))


def _is_said(trigger: str, prompt: str, said: str, language: str) -> bool:
    """A trigger without a word, such as `&&`, must stand there as it is."""
    return _stems(trigger, language) in said if words(trigger) else trigger in prompt


def _stems(text: str, language: str) -> str:
    """With a space on either side of each, so that a phrase is found only whole: `test` is not in `latest`."""
    return f" {' '.join(token_terms(word, language)[0] for word in words(text))} "


def _precedence(rule: Rule) -> tuple[int, float, str]:
    return SEVERITIES.index(rule.severity), -rule.confidence, rule.id


def _note_rule(source_id: str, text: str, fields: Mapping[str, Any], faults: list[str]) -> Rule:
    """A slip in one value does not switch the rule off."""
    stated, confidence = str(fields.get("severity") or "normal").lower(), fields.get("confidence", 1)
    severity = next((known for known in SEVERITIES if known == stated), None)
    if severity is None:
        faults.append(f"the severity {stated} counts as normal. Use one of {', '.join(SEVERITIES)}.")
    if type(confidence) not in (int, float) or not 0 <= confidence <= 1:
        faults.append(f"the confidence {confidence} counts as 1. Use a number from 0 to 1.")
        confidence = 1
    triggers, activities = (_texts(fields.get(name)) for name in ("triggers", "activities"))
    return Rule(
        id=source_id,
        text=text,
        severity=severity or "normal",
        confidence=confidence,
        triggers=triggers,
        activities=activities,
    )


def _texts(value: Any) -> list[str]:
    parts = value if isinstance(value, list) else [] if value is None else str(value).split(",")
    return [text for part in parts if part is not None and (text := str(part).strip())]
