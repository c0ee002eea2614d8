"""The verdict on a decision or a task, and a later sentence. When unsure, it is that both are true.

They need three things that other claims do not: their subject is a matter and no named thing, a task is ended by a
report of it, and a reversal often says so itself. What the words leave open goes to the comparison of all claims.
"""

from collections.abc import Callable

from brain_pipeline.claims import follow_up, outcomes
from brain_pipeline.claims.claim import Claim, Comparison, Verdict
from brain_pipeline.claims.commitment import Commitment, telling_terms

SAME_OVERLAP = 0.7
FEWEST_TERMS_TO_STAND_ALONE = 4
SURE = 0.7
"""How confident a verdict of the general comparison must be to join or end anything."""
LIKELY = 0.6
"""The same for the head that follows tasks up."""

Judge = Callable[[Claim, Claim], Comparison]

_BOTH_TRUE = Comparison(Verdict.BOTH_TRUE, 0)


def compare_commitments(earlier: Commitment, later: Commitment, judge: Judge) -> Comparison:
    """`earlier` is a decision or a task. `judge` is the general comparison, and is asked about few pairs."""
    if earlier.kind == later.kind == "decision":
        return Comparison(_of_decisions(earlier, later, judge), 1)
    if (earlier.kind == "decision" and later.kind != "dropped") or not follow_up.is_tied(earlier, later):
        return _BOTH_TRUE
    if (chance := follow_up.chance(follow_up.output_for(later), follow_up.matter(earlier, later))) < LIKELY:
        return _BOTH_TRUE
    if later.kind == "task":
        return Comparison(Verdict.SAME, chance)
    chance *= follow_up.chance("outcome", follow_up.outcome(earlier, later))
    return Comparison(Verdict.CHANGE, chance) if chance >= LIKELY else _BOTH_TRUE


def _of_decisions(earlier: Commitment, later: Commitment, judge: Judge) -> Verdict:
    if not _may_meet(earlier, later):
        return Verdict.BOTH_TRUE
    (one, ruled_out), (other, replaced) = _chosen_and_not(earlier), _chosen_and_not(later)
    text, is_one_topic = later.claim.text, _is_one_topic(earlier, later)
    agree = earlier.values == later.values and earlier.is_denied == later.is_denied
    says_so = bool(outcomes.REVERSED.search(text)) and not outcomes.REVERSED.search(earlier.claim.text)
    shared = len(one & other)
    is_swapped = (replaced and 2 * len(replaced & one) >= len(replaced)) or (
        ruled_out and ruled_out <= other and one - other
    )
    if is_swapped and (is_one_topic or 2 * len(one & (other | replaced)) > len(one)):
        return Verdict.CHANGE
    if one and agree and (one == other or (not says_so and _is_restated(one, other))):
        return Verdict.SAME
    if is_one_topic and not later.is_denied and _is_put_off(earlier, later):
        return Verdict.CHANGE
    is_one_matter = shared >= max(min(2, len(one)), 0.6 * len(one), len(other) / 4, 1)
    if says_so and not replaced and (is_one_matter or (is_one_topic and shared >= max(1, len(one) / 3))):
        return Verdict.CHANGE
    if outcomes.TAKEN_BACK.search(text) and shared >= (1 if is_one_topic else max(2, len(one) / 2)):
        return Verdict.CHANGE
    if earlier.is_denied != later.is_denied and shared >= max(2, SAME_OVERLAP * len(one), len(other) / 3):
        return Verdict.CHANGE
    return Verdict.CHANGE if _sets_another_value(earlier, later, judge) else Verdict.BOTH_TRUE


def _sets_another_value(earlier: Commitment, later: Commitment, judge: Judge) -> bool:
    """Both decisions were made, so only what they lay down can clash: "We meet on Mondays", "We meet on Fridays"."""
    claims = [each.claim._replace(text=_laid_down(each.claim.text)) for each in (earlier, later)]
    if any(outcomes.ONE_MORE.search(claim.text) for claim in claims):
        return False
    one, other = (set(telling_terms(claim.text, later.language)) for claim in claims)
    says_so = outcomes.ALTERED.search(claims[1].text)
    if says_so and not telling_terms(says_so["what"] or "", later.language).keys() <= {*one, *earlier.topic}:
        return False  # Something else is moved or raised.
    is_hinted = says_so or _is_one_topic(earlier, later)
    if not one or len(one & other) < max(len(one), len(other)) / (3 if is_hinted else 2):
        return False
    differ_in_a_value = (one <= other or other <= one) and not outcomes.OF_A_MONTH.search(claims[1].text)
    if not (says_so or differ_in_a_value or all(outcomes.CHOOSES_ONE.search(claim.text) for claim in claims)):
        return False  # To test on Linux and to test on Windows can both be decided.
    verdict, confidence = judge(*claims)
    return verdict is Verdict.CHANGE and confidence >= (LIKELY if is_hinted else SURE)


def _laid_down(text: str) -> str:
    if not (found := outcomes.DECIDING.search(text)) or not (rest := text[found.end() :].strip()):
        return text
    return f"We {rest}" if found["to"] else rest[0].upper() + rest[1:]


def _chosen_and_not(decision: Commitment) -> tuple[set[str], set[str]]:
    """ "Roof it with tiles instead of slate" has all the words of the decision that it replaces."""
    text, language = decision.claim.text, decision.language
    if not (found := outcomes.RULED_OUT.search(text)):
        return set(decision.terms), set()
    chosen = set(telling_terms(text[: found.start()] + text[found.end() :], language))
    return chosen, set(telling_terms(found["what"], language)) - chosen


def _is_put_off(earlier: Commitment, later: Commitment) -> bool:
    """To put a matter off holds until the next decision on it."""
    is_specific = earlier.tickets or len(earlier.topic) > 1
    return 0 < follow_up.days_between(earlier, later) <= follow_up.LATE_DAYS and bool(
        is_specific and outcomes.PUT_OFF.search(earlier.claim.text)
    )


def _is_one_topic(one: Commitment, other: Commitment) -> bool:
    return bool(one.tickets & other.tickets or (one.topic and one.heading.casefold() == other.heading.casefold()))


def _may_meet(one: Commitment, other: Commitment) -> bool:
    """Few words, such as "Approved for now", mean one thing under one heading and another under the next."""
    if one.tickets and other.tickets:
        return bool(one.tickets & other.tickets)
    if len(one.terms.keys() & other.terms) >= FEWEST_TERMS_TO_STAND_ALONE:
        return True
    if not (one.topic and other.topic):
        return not any(each.tickets or outcomes.POINTS_AWAY.search(each.claim.text) for each in (one, other))
    shared = len(one.topic.keys() & other.topic)
    return 2 * shared > min(len(one.topic), len(other.topic)) or one.topic.keys() <= other.terms.keys()


def _is_restated(one: set[str], other: set[str]) -> bool:
    """Words were added or left out. One word in the place of another may be what has changed."""
    return (one <= other or other <= one) and _overlap(one, other) >= SAME_OVERLAP


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other)
