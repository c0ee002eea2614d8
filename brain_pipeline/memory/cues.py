"""The phrases that the rules go by, in English, Spanish and Arabic. A brain's events may mix languages."""

import regex

from brain_pipeline.core.patterns import compiled
from brain_pipeline.core.terms import words


def _any_of(phrases: str) -> regex.Pattern[str]:
    """An apostrophe may be straight or curly, and Arabic joins "and" and "so" to the next word."""
    return compiled(rf"(?<!\w)[وف]?(?:{phrases})(?!\w)".replace("'", "['’]"), regex.IGNORECASE)


_OPENING = r"""(?:^|(?<=[.!?؟:,;،–—-]\s)|(?<=\())
    (?:(?:please|also|and|oh|ok|okay|so|just|now|I\ (?:want|need)\ you\ to|por\ favor|y),?\ ){0,3}[*_\[]{0,3}"""
_THIS = r"""(?:remember\ this|recuerda\ esto|acuérdate\ de\ esto|تذك\p{M}*ر\ هذا)
    (?:,?\ (?:one|too|please|for\ (?:me|later|next\ time|the\ future|future\ reference)|por\ favor))*"""
# It opens a sentence, or ends in a colon. Without "this" or "that" it needs both, or "Remember the Alamo" would be one.
REMEMBER = compiled(
    rf"""{_OPENING}
    (?:{_THIS}[*_]*(?:\s*(?:[:,!–—،)\]]+|[.-]+(?!\S))|\s*$)
      |(?:remember\ that|don['’]t\ forget\ that|keep\ in\ mind\ that|recuerda\ que|no\ olvides\ que|تذك\p{{M}}*ر\ أن)
        (?!\w)[:,]?
      |(?:remember|note\ to\ self|recuerda|تذك\p{{M}}*ر)\s*:
    )(?:[*_]+(?=\s))?\s*
    |(?<!\w|(?:n['’]t|not|never|\bI|\bwe|\b(?:do|did)\ you)\ (?:\w+\ )?){_THIS}\s*:\s*
    |^(?:please,?\ )?{_THIS}[*_]*\s+""",
    regex.IGNORECASE | regex.VERBOSE | regex.MULTILINE,
)
DECIDED_IN_ARABIC = _any_of(r"(?<!(?:لم|لا|ما|ربما) )(?:قررنا|تقرر|اتفقنا|اخترنا)")
"""The statements' classifier knows English and Spanish."""
OWN_DECISION = _any_of(r"I(?:'ve| have)?(?: \w+)? (?:decided|chosen?|settled|agreed)|decidí|he decidido")
"""Most of what one person decides is small."""
# "Must call Ana" and "we must pay the rent" are to-dos. A rule forbids, or speaks of all of a kind.
RULE = _any_of(
    r"(?:^|(?<=\b(?:we|you|please|should) ))(?:always|never)(?! mind)|from now on|must(?:n't| not| never| always)"
    r"|(?:(?<=\b(?:all|every|each|any) (?:\S+ ){1,3}|\bevery(?:one|body) )must|(?<=\w{3}s )must be)(?! \w+ing)"
    r"|^(?:siempre|nunca)|se deben?|deben|no debemos|a partir de ahora|يجب|ممنوع|من الآن"
)
FACT = _any_of(
    r"prefers?|is responsible for|is called|works (?:at|for)|lives in|owns|root cause"
    r"|prefiere|prefiero|es responsable de|trabaja en|vive en|يفضل|نفضل|أنا أفضل|مسؤول عن|يعمل في"
)
VALUE = _any_of(
    r"^(?:the|our|my|el|la|nuestr[oa]|mi|(?-i:\p{Lu})\w+'s) (?:\S+ ){1,4}(?:is|are|\w+s (?:at|on|in)|es|está|son)"
    r" (?:\S+ ){0,4}\S*(?:\d|\w[./@]\w)\S*"
)
"""A thing and its number, address or path, as in "Our VAT number is 482 1190"."""
NEGATION = _any_of(r"no|not|never|none|cannot|without|\w+n't|nunca|jamás|sin|ni|لا|لم|لن|ليس\w*|غير")
FINISHED = frozenset({"completed", "done", "closed", "resolved", "finished", "fixed", "shipped"})
"""The actions that end a task."""

PERIODS = {
    "yesterday": _any_of("yesterday|ayer|أمس|امس|الأمس|بالأمس|البارحة"),
    "today": _any_of("today|this (?:morning|afternoon|evening)|tonight|hoy|esta (?:mañana|tarde)|اليوم"),
    "last week": _any_of("(?<!(?:in|over) the )last week|previous week|semana pasada|ال[أا]سبوع الماضي"),
    "this week": _any_of("this week|esta semana|هذا ال[أا]سبوع|ال[أا]سبوع الحالي"),
    "last month": _any_of("(?<!(?:in|over) the )last month|previous month|mes pasado|الشهر الماضي"),
    "this month": _any_of("this month|este mes|هذا الشهر|الشهر الحالي"),
    "recently": _any_of(
        r"recent(?:ly)?|lately|latest|just now|what's new|(?:last|past) few days|the (?:last|past) week"
        r"|recientes?|recientemente|[úu]ltimamente|[úu]ltimos días|مؤخر\w*|الأخيرة|حديثا\w*"
    ),
}
LAST_DAYS = _any_of(r"(?:last|past|[úu]ltimos|آخر) (\d{1,3}) (?:days|días|أيام|يوم\w*)")

SMALL_WORDS = frozenset(
    words(
        """a about an and any are as at be been but by can could did do does for from had has have how i if in is it
        its me my of on or our s should so that the their them there these they this to us was we were what when where
        which who why will with would you your ok okay thanks thank yes hi hello sure great please
        al como con cual cuando de del donde el en es esta este fue ha hay la las lo los me mi para por que quien se
        su un una y gracias hola vale
        في من على إلى عن ما ماذا هل هذا هذه التي الذي هو هي كان أن و متى كيف أين شكرا"""
    )
)
"""They say nothing of a text's subject."""


def telling_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in SMALL_WORDS]
