"""Tells what a person typed from what else reaches a coding agent as a prompt. It uses the standard library alone.

Claude Code runs its prompt hook also for a subagent's report, another session's message and a scheduled task, and its
input need not say which. In doubt the words are a machine's, which only means that they wait for review.
"""

import re

_ATTACHED = re.compile(
    r"<(pasted_content|system-reminder|ide_\w+)(?:\s[^>\n]*)?>(?P<text>.*(?=</\1[\s>])|.*)(?:</\1[^>\n]*>)?", re.DOTALL
)
"""What comes with a person's prompt. It runs to the last closing tag, as the text inside may hold one too."""
_ENVELOPE = re.compile(
    r"""\A\s*(?: <[a-z][\w-]*[\s>] | Another\ Claude\ session | \[SYSTEM\ NOTIFICATION
               | \w+\ hook\ feedback: | This\ session\ is\ being\ continued )
      | ^[ \t]*<[a-z]+[-_][\w-]+[\s>]
      | </(?:[a-z]+-)+(?:notification|message)>""",
    re.VERBOSE | re.MULTILINE,
)
"""Programs wrap what they send in a tag, such as `<task-notification>` or `<agent-message from="...">`."""


def split_prompt(prompt: str) -> tuple[str, str]:
    """What a person typed, and the rest. Either may be empty."""
    typed = _ATTACHED.sub("\n", prompt).strip()
    if _ENVELOPE.search(typed):
        return "", prompt
    return typed, "\n\n".join(found["text"].strip() for found in _ATTACHED.finditer(prompt))
