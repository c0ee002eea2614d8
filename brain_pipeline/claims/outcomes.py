"""The words that say that something was done, given up, reversed or denied, in English and Spanish."""

import regex

from brain_pipeline.core.patterns import compiled

_EDGE = r"(?:(?<!\w)|(?!\w))"


def phrases(pattern: str) -> regex.Pattern[str]:
    """Whole words, in any case, with a straight or a curly apostrophe."""
    return compiled(rf"{_EDGE}(?:{pattern}){_EDGE}".replace("'", "['’]"), regex.IGNORECASE)


DENIED = phrases(r"not|never|nobody|no one|nothing|none|no|yet to|\w+n't|cannot|nadie|nada|nunca|sin")
FINISHED = phrases(
    r"done|finished|completed?|closed|merged|landed|shipped|fixed|resolved|sorted|taken care of"
    r"|hech[oa]s?|list[oa]|terminad[oa]s?|completad[oa]s?"
)
"""These end any task, whatever its own verb."""
IN_PLACE = phrases(
    r"(?:is|are|went) (?:now |all )?(?:up|out|live|ready|available|in place)(?=\W*$|[,:;!]| (?:at|on|now)\b)"
)
IRREGULAR_PASTS = dict(
    pair.split(":")
    for pair in """sent:send wrote:write written:write made:make paid:pay bought:buy built:build did:do took:take
    taken:take gave:give given:give spoke:speak spoken:speak met:meet told:tell got:get ran:run found:find brought:bring
    held:hold hung:hang sold:sell drew:draw drawn:draw dug:dig""".split()
)
HAPPENED = phrases(
    rf"\w{{2,}}[^e\W]ed|{'|'.join(IRREGULAR_PASTS)}|(?<=(?:has|have|'ve|was|were|been) )(?:put|set|cut|read|run)"
    r"|\w{2,}[óé]|(?<=\b(?:he|ha|han|hemos) )\w+(?:ado|ido|to|cho)"
)
REVERSED = phrases(
    r"change of plans?|changed (?:our|my) minds?|instead|rather than|after all|no longer|any ?more|revers\w+|revert\w*"
    r"|overturn\w*|supersed\w+|replac\w+|rescind\w*|cancel\w*|scrap\w*|switch\w*|postpon\w+|reschedul\w+"
    r"|go(?:ing)? back|on second thoughts?"
    r"|cambio de planes?|en (?:vez|lugar) de|ya no"
)
DECIDING = phrases(
    r"(?:decided|agreed|voted|resolved|decision (?:is|was)) (?:(?P<to>to)|that)"
    r"|(?<=^\W*)(?:decision|decided|agreed|resolved|resolution):"
)
"""What stands before the thing that is decided."""
ALTERED = phrases(
    r"(?:move|migrate|switch|raise|lower|increase|reduce|cut|grow|change|extend|shorten|push|delay|shift|rename|rewrite)"
    r"(?:e?[sd])?(?: (?P<what>[^.,;]*?) ?\b(?:to|until|from|by|in))?|from now on|in future"
)
CHOOSES_ONE = phrases(
    r"us(?:es?|ing)|go with|cho+se|pick|host|hold|held|store|license|name|be (?:at|in|on)|(?:owns|leads)"
    r"|every|each|(?:dai|week|fortnight|month|quarter|year)ly"
)
"""What lays down one of several options: a tool, a place, a name, an owner or how often."""
OF_A_MONTH = phrases(r"the (?-i:\p{Lu}\w*|\d+) \w+")
"""In "the January invoice" or "the 2026 budget", the day tells which one is meant."""
REFUSED = phrases(r"(?:decided|voted|decision) against|(?:decided|agreed|voted) to stop")
ONE_MORE = phrases(
    r"also|too|as well|another|additional|extra"
    r"|^(?:\w+ ){0,3}(?:add|admit|invit|appoint|accept|approv|award|grant|donat|buy|bought|purchas|reimburs|cancel|skip"
    r"|merg|land|remov|clos|thank|ask|send)(?:e|s|es|ed|led)?"
)
"""An act that can be done once more, or for someone else, replaces no earlier one."""
TAKEN_BACK = phrases(r"change of plans?|changed (?:our|my) minds?|after all|on second thoughts?|cambio de planes?")
"""Unlike "instead" or "switch", these can only refer to an earlier decision."""
ABANDONED = phrases(
    r"cancell?ed|dropped|abandoned|scrapped|called off|withdrawn|no longer(?: needs?)?|not needed|won't do"
    r"|no need|do(?:es)?(?:n't| not) need(?=.* (?:any ?more|after all))"
    r"|reversed|revoked|rescinded"
    r"|cancelad[oa]s?|descartad[oa]s?|ya no"
)
UNFINISHED = phrases(
    r"will|\w+'ll|going to|needs?|to be|be|being|should|must|still|almost|nearly|partly|half|started|begun|waiting"
    r"|hop\w+|when|once|if|but|please|next|pending|ongoing|in progress|working on|discussed|asked|\?"
    r"|todavía|aún|casi|falta"
)
"""What says that the thing which a sentence reports may be yet to be finished."""
RULED_OUT = phrases(r"(?:instead of|rather than|in place of|(?:,|and) not|en (?:vez|lugar) de) (?P<what>[^,.;:]+)")
PUT_OFF = phrases(
    r"postpon\w+|defer\w*|tabled?(?= (?:th|it|for))|on hold|hold off|revisit|wait (?:for|until)|aplaza\w+"
    r"|skip(?:ped)? (?:until|for)|(?:leave|keep) (?:it |this )?on (?:the agenda|agenda|until)"
)
POINTS_AWAY = phrases(r"(?:this|these)(?! (?:week|month|quarter|year|spring|summer|autumn|fall|winter))")
"""In "We accept this proposal", the matter is named somewhere else."""
DAY = phrases(
    r"\d{4}-\d\d-\d\d|\d\d?/\d\d?(?:/\d+)?|\d\d?(?:st|nd|rd|th)|\d\d?(?::\d\d)? ?[ap]m|(?-i:W)\d\d?"
    r"|\d\d? (?:de )?(?P<month>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|ene|abr|ago|dic)[a-z]*"
    r"|(?&month)[a-z]*\.? \d\d?"
)
ENDS_SOMETHING = phrases(r"drop(?! by| in)|cancel|abandon|scrap|call off|withdraw|revoke|cancelar")
