"""The fitted head that tells whether a later sentence repeats a task, is about it, and says that it is over.

Each is a logistic regression over a few dozen measures of wording and layout. Neither needs a pretrained model.
"""

from collections.abc import Mapping
from functools import cache
from math import exp, log1p

from brain_pipeline.claims import outcomes
from brain_pipeline.claims.commitment import Commitment, Terms, telling_terms
from brain_pipeline.core.terms import words
from brain_pipeline.models.heads import load_head

HEAD = "follow_up"
VAGUE = 2.0
"""Words of so little weight, as in "Ana will open an issue", mean something else under each heading."""
LATE_DAYS = 90
"""After so long, one heading and a few words in common are more often a new task than the old one."""
_LIGHT = "let know take look try get go start first set make put keep work see sure right great next meeting thing like"
"""Any talk has these words, as in "All right, I'll take a look" and "I'll let them know"."""
_UNDER_WAY = "work try start continue"
"""Even in the past tense, these finish nothing."""

Measures = dict[str, float]


def chance(output: str, measures: Measures) -> float:
    """`output` is `matter` or `outcome`, with the measures of that name; or `repeat`, with those of `matter`."""
    measures = {**measures, "bias": 1}
    return 1 / (1 + exp(-sum(weight * measures[name] for name, weight in _weights(output).items())))


def output_for(later: Commitment) -> str:
    """A line that is ticked must repeat the task as closely as one that is carried over. A report may be looser."""
    return "repeat" if later.kind == "task" or (later.is_marked and len(later.terms) > 1) else "matter"


def is_tied(earlier: Commitment, later: Commitment) -> bool:
    """Whether anything but the speaker and small talk links the two. The head is asked about no other pair.

    A chat has no headings, and is full of "I'll do that" and "Done", which would otherwise end each other.
    """
    days, light = days_between(earlier, later), telling_terms(_LIGHT, earlier.language)
    if earlier.claim.text in (later.claim.text, later.above) and (later.is_marked or days <= 1):
        return True
    own = _without(earlier.terms, light)
    wanted = own or _without(earlier.terms_above, light)
    around = {**later.topic, **later.terms_above, **later.terms}
    shared = {term: weight for term, weight in wanted.items() if term in around}
    if days > LATE_DAYS:
        is_distinct = _weight(shared) > VAGUE * (1 if earlier.terms.keys() == later.terms.keys() else 1.25)
        return _share(wanted, around) >= 0.75 and (later.is_marked or is_distinct)
    if earlier.tickets & later.tickets or _share(earlier.topic, around) >= 0.6:
        is_over = later.kind != "task" and (later.endings or later.is_marked)
        return bool(shared or is_over or earlier.terms.keys() == later.terms.keys())
    things = _without(wanted, set(list(earlier.terms)[:1]))
    is_whole = bool(own) and (things or wanted).keys() <= shared.keys() and (things or days <= 7)
    return bool(len(shared) > 1 or is_whole)


def matter(earlier: Commitment, later: Commitment) -> Measures:
    """A review repeats the task and puts "Done" under it, so the lines above the later one count as well."""
    wanted = earlier.terms or earlier.terms_above or earlier.topic
    names = {term for name in earlier.people for term in telling_terms(name, later.language)}
    said, above, topic = (_without(each, names) for each in (later.terms, later.terms_above, later.topic))
    news = _without(said, later.endings) or (above if later.kind != "task" else {})
    if later.endings and len(wanted) > 1:  # "Finished" or "cancelled" stands for any verb.
        said = _without(said, later.endings.keys() - wanted)
        wanted = dict(list(wanted.items())[next(iter(wanted)) not in {**said, **above} :])
    around, known = {**topic, **above, **said}, {**earlier.topic, **earlier.terms_above, **earlier.terms, **wanted}
    nearest = max((said, above, topic), key=lambda each: _likeness(wanted, each))
    missing, extra = _weight(_without(wanted, around)), _weight(_without(nearest, known))
    things, is_short = _without(wanted, set(list(earlier.terms)[:1])), _weight(wanted) <= VAGUE
    has_ticket = bool(earlier.tickets & later.tickets)
    one_topic = max(has_ticket, _likeness(earlier.topic, later.topic), _likeness(earlier.topic, later.terms_above))
    is_next_edition = not has_ticket and earlier.edition - later.edition and later.edition - earlier.edition
    has_topic = max(one_topic, _share(earlier.topic, around))
    two_topics = bool(earlier.topic and later.topic) * (1 - max(has_topic, _share(topic, known)))
    has_verb = next(iter(earlier.terms), "") in said
    has_owner = _names_owner(earlier, later)
    days = days_between(earlier, later)
    return {
        "likeness": _likeness(wanted, nearest),
        "own_likeness": _likeness(wanted, said),
        "covered": _share(wanted, around),
        "things_covered": _share(things, around),
        "covers": _share(news, known) if news else 1,
        "stands_under_it": later.kind != "task" and max(0, 2 * _likeness(wanted, above) - 1),
        "shared": log1p(_weight(wanted) - missing),
        "verb": has_verb,
        "one_topic": one_topic,
        "has_topic": has_topic,
        "verb_under_topic": has_verb * has_topic,
        "bare_under_topic": one_topic / (1 + len(_without(news, known))),
        "ticket": has_ticket,
        "owner": has_owner,
        "owner_and_verb": has_owner and has_verb,
        "-missing": min(missing, 4) / 2,
        "-both_say_more": min(missing, extra, 3) / 2,
        "-swapped": _swaps_a_thing(wanted, nearest, around),
        "-two_topics": two_topics,
        "-short_under_two_topics": is_short * two_topics,
        "-short": is_short * (1 - has_topic),
        "-other_ticket": bool(earlier.tickets and later.tickets) and not has_ticket,
        "-next_edition": one_topic * bool(is_next_edition),
        "-other_values": bool(earlier.values - later.values and later.values - earlier.values),
        "-other_owner": bool(earlier.people and later.people) and not has_owner,
        "same_words": wanted.keys() == said.keys(),
        "-months": min(days, LATE_DAYS) / 60,
        "-short_and_late": is_short * min(days, LATE_DAYS) / 60,
        "-same_day": days == 0,
    }


def outcome(earlier: Commitment, later: Commitment) -> Measures:
    text, count = later.claim.text, len(words(later.claim.text))
    past = telling_terms(" ".join(outcomes.HAPPENED.findall(text)), later.language)
    past = _without(past, telling_terms(_UNDER_WAY, later.language))
    is_finished = bool(later.endings) or later.kind == "dropped"
    wanted = earlier.terms or earlier.terms_above
    has_verb = next(iter(wanted), "") in past
    return {
        "marked": later.is_marked,
        "finished": is_finished,
        "finished_briefly": is_finished / max(1, count / 4),
        "verb_in_the_past": has_verb,
        "word_in_the_past": not past.keys().isdisjoint(wanted),
        "covered": _share(wanted, later.terms),
        "owner": _names_owner(earlier, later),
        "-looks_ahead": not later.is_marked and bool(outcomes.UNFINISHED.search(outcomes.ABANDONED.sub("", text))),
        "-denied": later.is_denied and later.kind != "dropped",
        "-no_ending": not (later.is_marked or is_finished or past),
        "-in_the_task": not later.is_marked and _repeats_its_words(earlier, later),
        "-long": min(count, 40) / 20,
        "-same_day": earlier.claim.stated_on == later.claim.stated_on,
    }


def days_between(earlier: Commitment, later: Commitment) -> int:
    first, last = earlier.claim.stated_on, later.claim.stated_on
    return (last - first).days if first and last else 0


def _swaps_a_thing(wanted: Terms, said: Terms, around: Terms) -> bool:
    """One word stands between the same two as another did: "send the lease to Ana", and "sent the invoice to Ana"."""

    def gaps(terms: Terms, others: Terms) -> set[tuple[str, str]]:
        listed = [*terms, ""]
        return {(listed[at - 1], listed[at + 1]) for at in range(1, len(terms)) if listed[at] not in others}

    return not gaps(wanted, around).isdisjoint(gaps(said, wanted))


def _repeats_its_words(earlier: Commitment, later: Commitment) -> bool:
    """In "get the patch merged", said twice, nothing was merged."""
    cues = outcomes.HAPPENED, outcomes.FINISHED, outcomes.ABANDONED
    endings = {word for cue in cues for word in cue.findall(later.claim.text.lower())}
    return endings <= set(words(earlier.claim.text))


def _names_owner(earlier: Commitment, later: Commitment) -> bool:
    """By node, or by first name in the later one's words or the item above."""
    if not earlier.people:
        return False
    named = words(f"{later.claim.text} {later.above} {' '.join(later.people)}")
    return not set(earlier.people).isdisjoint(later.people) or any(
        each in named for each in words(earlier.people[0])[:1]
    )


def _without(terms: Terms, others: "Terms | set[str]") -> Terms:
    return {term: weight for term, weight in terms.items() if term not in others}


def _weight(terms: Terms) -> float:
    return sum(terms.values())


def _share(terms: Terms, among: Terms) -> float:
    return sum(weight for term, weight in terms.items() if term in among) / (_weight(terms) or 1)


def _likeness(one: Terms, other: Terms) -> float:
    """Dice's coefficient, by weight."""
    return sum(weight + other[term] for term, weight in one.items() if term in other) / (
        _weight(one) + _weight(other) or 1
    )


@cache
def _weights(output: str) -> Mapping[str, float]:
    head = load_head(HEAD)
    return dict(zip(head.settings[output], head.weights[output].tolist(), strict=True))
