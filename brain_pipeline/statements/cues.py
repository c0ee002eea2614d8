"""The plain ways of saying that something is decided, promised or done, in English and Spanish.

The rules go by these alone. To the head they are a few features among many.
"""

import regex

from brain_pipeline.claims.outcomes import DENIED, phrases
from brain_pipeline.core.patterns import compiled

NAME = r"(?-i:@[\w-]+|\p{Lu}[\w.\x27’-]*(?: \p{Lu}[\w.\x27’-]*){0,2})"

TASK_HEADING = phrases(
    r"^\W*(?:\S+ ){0,2}(?:action (?:items?|points?)|to[- ]?dos?|tareas)(?! review)(?: \S+){0,4}\W*$"
    r"|^\W*(?:(?:new|open|my|our) )?(?:actions?|tasks?|next steps?|(?-i:AIs)|acciones|pendientes|próximos pasos)\W*$"
)
DECISION_HEADING = phrases(
    r"^(?:key )?(?:decisions?(?: made| taken)?|decided|agreed|resolutions?|decisi[oó]n(?:es)?|acuerdos?):?$"
)
ROLL_CALL_HEADING = phrases(r"attend\w+|present|participants|roll ?call|absent|regrets|apologies|asistentes|presentes")
ROLL_CALL = phrases(r"(?:attend(?:ance|ees)|present|participants|roll ?call|absent|regrets|apologies)(?! \w)")
"""It opens a line that heads those who came, and nothing else."""
ATTENDEE = compiled(rf"{NAME}(?: @[\w-]+)? \(.*\)")
AGENDA_HEADING = phrases(r"agenda|announcements|orden del día")
PLAIN_HEADING = compiled(
    r"(?:(?:meeting|new|other|old|open|regular|standing|general) )*"
    r"(?:notes|minutes|agenda|discussions?|business|topics|updates?|notas|acta)(?: items| topics)?\W*"
    r"|.{0,60}\b(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?,? \d{4}|\d{4},? \w+ \d\d?"
    r"|\d\d? \w+ \d{4})\b.{0,30}",
    regex.IGNORECASE,
)
"""It says what kind of text follows, or on which day, and not what that is about."""
SPOKEN = compiled(rf"{NAME}(?:[:,]| [-–—]) |[\[(]{NAME}[\])]|\[\p{{Ll}}{{3,}}\] ")

TASK_LABEL = phrases(
    r"^\W*(?:action(?: item| point)?|to[- ]?do|task|next steps?|(?-i:AI|AR)|tarea|acción|pendiente)"
    r"(?: ?\([^)]*\)| for [^:]{1,30}|(?: @?\p{Lu}\w+){1,2})?(?: ?[:\]]| [-–—] )(?=.*\w)|(?-i:TODO|ACTION)(?=.*\w)"
)
DECISION_LABEL = phrases(
    r"^\W*(?:decision|decided|agreed|resolved|resolution|verdict|conclusion|consensus|decisión"
    r"|acuerdo)(?: ?[:\]]| [-–—] )(?=.*\w)"
)
TASK_COLUMN = phrases(r"(?<=^|\| )(?:action(?: items?)?|task|to[- ]?do|tarea|acción): ")
OWNER_COLUMN = phrases(r"(?<=^|\| )(?:owner|assignee|assigned to|who|responsible|responsable): ")
ADDRESS = compiled(r"https?://\S+")
ONLY_NAME = compiled(rf"{NAME}:?")
PERSON_ENTRY = compiled(r"\p{Lu}[\w.'’-]*(?: \p{Lu}[\w.'’-]*){1,2}(?: \(.*\))?(?:,| [-–—]) \p{Lu}.*")
"""As in "Ana Ruiz (chair) - Quillon Works"."""

DECIDED = phrases(
    r"decided|agreed|approved|resolved (?:to|that)|voted (?:to|for|against)|settled on|(?:we|I"
    r"|they)(?:'ve| have)? chosen?"
    r"|decision (?:is|was|to|not to)|(?:reached|have|was|is) (?:a )?consensus|consensus (?:is|was|to|that)"
    r"|(?:motion|votes?|proposal) (?:has )?(?:passe[sd]|carrie[sd])|(?:we'll|we will|we're"
    r"|we are|let's) go(?:ing)? with"
    r"|decidi(?:mos|do|ó|eron)|acord(?:amos|ado|ó|aron)|aprob(?:amos|ad[oa]|ó|aron)|se (?:acuerda"
    r"|aprueba|decide)|elegimos"
)
ASSENT = phrases(
    r"no(?: \S+){0,2} objections?|no \w+/objections?|nobody objected|without objection"
    r"|all (?:are |were |voted )?in favou?r|sin objeciones"
)
PROMISED = phrases(
    rf"I(?:'ll| will|'m going to| am going to| need to| have to)(?! be\b| not\b)|remind me to"
    rf"|(?<!\b(?:the|a|an|our|this) )(?!(?:it|this|that|there|we|they|you|which|what|these|the)\b)(?P<who>{NAME})"
    r" (?:will(?! be\b| not\b)|is going to(?! be\b)|se (?:encarga|ocupa)\w*|va a|\w{2,}(?:ará|erá|irá|drá)|hará)"
    r"|volunteer(?:ed|s) to|took (?:an|the) action|voy a|tengo que|me encargo"
)
ASSIGNED = phrases(rf"^{NAME}(?:(?:,| and| &|/) ?{NAME})* to (?-i:\p{{Ll}}+)")
"""As in "Ana to book the hall". Only a list writes so, and "Link to the slides" looks the same."""
DOUBTED = phrases(
    r"maybe|perhaps|might|if|whether|unless|once|until|should(?: be)?|could|would|propos(?:e[sd]?|ing)|suggest\w*"
    r"|(?:to|be|get|getting) (?:\w+ )?(?:decided|agreed|approved)|quizás?|tal vez|si|propon\w+"
)
MOVES_AN_ITEM = phrases(
    r"^(?:\S+ ){0,4}(?:leav|keep|remov|tak|drop)\w* (?:it |this |that )?(?:on|off|from)(?: of)? (?:the |our )?agenda"
    r"|^(?:\S+ ){0,4}skip\w* (?:it |this |that )?(?:for )?(?:today|this week)"
)
NOTHING = phrases(r"^\W*(?:none|n/?a|nothing|tbd|no \w+(?: \w+){0,3}|ningun[oa]|nada)\W*$")
POINTS_BACK = phrases(
    r"^(?:\S+ ){0,8}(?:(?:it|this|that|them|those|these|so|eso|ello)(?:\W*$|[,.;]| (?:by|on|in|to"
    r"|and|for|up|with|as)\b))"
)
DEADLINE = phrases(
    r"(?:📅|by|before|due|until|deadline|no later than|para|antes del?|hasta)(?:\W+(?:date|on|the|end|of|el))*\W*$"
)
NO_DEADLINE = phrases(r"(?:for|of|about|from|since|after|the|del?|desde) $")

DOER = compiled(rf"(?:{NAME}|we|s?he|they)(?:['’]ve| ha(?:s|ve))?(?: just| already| now| finally)? ")
LOOKS_AHEAD = phrases(r"will|'ll|needs?|should|action|next|to (?!(?:the|an?|our|my|his|her|their|them)\b)(?-i:\p{Ll}+)")
PENDING = phrases(
    r"will|'ll|going to|needs?|to be|be|being|should|must|still|almost|nearly|partly|half|started"
    r"|hop\w+|when|after|before"
    r"|todavía|aún|casi|falta"
)
"""What says that the thing which a sentence reports is yet to be finished."""


def asserts(cue: regex.Pattern[str], text: str) -> bool:
    """Whether the text has the cue, in no question, and with no doubt or denial before it in its clause."""
    if not (found := cue.search(text)) or text.rstrip("\"'”’) ").endswith("?"):
        return False
    clause = regex.split(r"[:;]| [-–—] |\bbut\b|\bso\b|, (?=we\b)", text[: found.start()])[-1]
    return not (DOUBTED.search(clause) or DENIED.search(clause))
