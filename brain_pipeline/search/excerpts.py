"""The stretch of a passage that best matches a question, within a number of tokens."""

from brain_pipeline.core.budget import ELLIPSIS, MOST_TOKENS_PER_CHARACTER, count_tokens, shorten
from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.core.terms import terms
from brain_pipeline.search.question import Question


def excerpt(text: str, tokens: int, question: Question, language: str) -> str:
    """The best sentence, and as many of its neighbours as fit."""
    if MOST_TOKENS_PER_CHARACTER * len(text) <= tokens or count_tokens(text) <= tokens:
        return text
    spans, shares = split_sentences(text), dict(zip(question.terms, question.shares.tolist(), strict=True))
    values = [sum(shares[term] for term in shares.keys() & terms(text[start:end], language)) for start, end in spans]

    def shown(first: int, last: int) -> str:
        before, after = ELLIPSIS * (first > 0), ELLIPSIS * (last < len(spans) - 1)
        return f"{before}{text[spans[first][0] : spans[last][1]]}{after}"

    # Of sentences that match alike, a heading is the shorter, and says less.
    first = last = max(range(len(spans)), key=lambda at: (round(values[at], 6), min(spans[at][1] - spans[at][0], 60)))
    while wider := [
        (low, high)
        for low, high in ((first, last + 1), (first - 1, last))
        if low >= 0 and high < len(spans) and count_tokens(shown(low, high)) <= tokens
    ]:
        first, last = max(wider, key=lambda span: sum(values[span[0] : span[1] + 1]))
    return shorten(shown(first, last), tokens)
