"""The phrases that the rules go by, in English, Spanish and Arabic. A brain's events may mix languages."""

import regex

from brain_pipeline.core.terms import words


def _any_of(phrases: str) -> regex.Pattern[str]:
    """An apostrophe may be straight or curly, and Arabic joins "and" and "so" to the next word."""
    return regex.compile(rf"(?<!\w)[وف]?(?:{phrases})(?!\w)".replace("'", "['’]"), regex.IGNORECASE)


_OPENING = r"""(?:^|(?<=[.!?؟:,;،–—-]\s)|(?<=\())
    (?:(?:please|also|and|oh|ok|okay|so|just|now|I\ (?:want|need)\ you\ to|por\ favor|y),?\ ){0,3}[*_\[]{0,3}"""
_THIS = r"""(?:remember\ this|recuerda\ esto|acuérdate\ de\ esto|تذك\p{M}*ر\ هذا)
    (?:,?\ (?:one|too|please|for\ (?:me|later|next\ time|the\ future|future\ reference)|por\ favor))*"""
# It opens a sentence, or ends in a colon. Without "this" or "that" it needs both, or "Remember the Alamo" would be one.
REMEMBER = regex.compile(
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
DECISION = _any_of(
    r"decided|decision(?: is|:)|(?:we|they|I)(?:'ve| have)? (?:agreed|chose|settled on|switched to)"
    r"|(?:we'll|we will|we're|we are|let's) go(?:ing)? with"
    r"|decidimos|decidido|decidió|acordamos|elegimos|قررنا|تقرر|اتفقنا|اخترنا"
)
RULE = _any_of(
    r"(?:^|(?<=\b(?:we|you|please|should) ))(?:always|never)(?! mind)|must(?! (?:be|have been) \w+ing)|from now on"
    r"|^(?:siempre|nunca)|(?:se )?deben?|debemos|a partir de ahora|يجب|ممنوع|من الآن"
)
FACT = _any_of(
    r"prefers?|is responsible for|(?:is|are) due|deadline|is called|works (?:at|for)|lives in|owns|root cause"
    r"|caused by|the fix (?:is|was)|turns out|prefiere|prefiero|es responsable de|fecha límite|trabaja en|vive en"
    r"|يفضل|نفضل|أنا أفضل|مسؤول عن|الموعد النهائي|يعمل في"
)
HEDGE = _any_of(
    r"maybe|perhaps|might|not sure|I guess|I wonder|if we|(?:not|never)(?: \w+)? (?:decided|agreed)"
    r"|\w+n't(?: \w+)? (?:decided|agreed)|quizás?|tal vez|a lo mejor|no sé|no(?: \w+){0,2} decidi\w+"
    r"|ربما|لست متأكد\w*"
)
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
