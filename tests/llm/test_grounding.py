"""Reading a reply, and holding it to the text."""

import json
import unicodedata
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.domains.general import GENERAL
from brain_pipeline.domains.spec import NodeSpec
from brain_pipeline.extraction.llm.grounding import ground
from brain_pipeline.extraction.llm.prompt import REPLY_FORM, reply_schema
from brain_pipeline.extraction.llm.quote_finder import Source, fold
from brain_pipeline.extraction.llm.reply import read_reply
from brain_pipeline.extraction.recipes import Text
from brain_pipeline.schema.documents import SPEAKER, Chunk, Span

ADA, MILL = {"type": "Person", "name": "Ada Brennick"}, {"type": "Organization", "name": "Quillon Mill"}
SET_UP = {"type": "FOUNDED", "from": "Ada Brennick", "to": "Quillon Mill", "quote": "set up Quillon Mill"}
GOOD = json.dumps({"nodes": [ADA, MILL], "edges": [SET_UP]})
STORY = "Ada Brennick set up Quillon Mill in 1951. She lives in Harrow."


def grounded(nodes, edges=(), texts=(STORY,)):
    """Each text is a string, or a title and a string."""
    pack = [Text(str(n), *(("Note", text) if isinstance(text, str) else text)) for n, text in enumerate(texts)]
    return list(ground(read_reply(json.dumps({"nodes": nodes, "edges": list(edges)})), pack, GENERAL).values())


def reasons(facts):
    return [reject.reason for reject in facts.rejects]


def names(facts):
    return sorted({(node.name, node.type) for node in facts.nodes})


@pytest.mark.parametrize(
    "wrapping",
    [
        "@",
        "```json\n@\n```",
        'Sure [1], {roughly}. An empty one is {"nodes": [], "edges": []}.\n@\nAnything else?',
        f"<think>Maybe {GOOD.replace('Ada', 'Someone Else')} or {{</think>@",
        f"The template opened this block: {GOOD.replace('Ada', 'Someone Else')}</think>\n@",
    ],
)
def test_the_answer_is_found_in_its_wrapping(wrapping):
    assert read_reply(wrapping.replace("@", GOOD)) == read_reply(GOOD)


def test_a_tag_inside_the_answer_is_text():
    assert read_reply(GOOD.replace("set up", "</think> <think>")).edges[0].quote.startswith("</think>")


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot help with that.",
        "{}",
        "[]",
        f"[{GOOD}]",
        json.dumps([ADA, MILL]),
        json.dumps(reply_schema(GENERAL)),
        json.dumps(REPLY_FORM),
        '{"nodes": ["Ada Brennick"], "edges": []}',
        '{"entities": [], "relations": []}',
        f"<think>{GOOD}",
        f'Not {{"nodes": [], "edges": []}} but {GOOD[:-20]}',
        '{"nodes": ' + "[" * 100_000,
    ],
    ids=lambda reply: reply[:30],
)
def test_a_wrongly_shaped_reply_is_no_answer(reply):
    with pytest.raises(ValueError, match=r"^(it|none) "):
        read_reply(reply)


def test_no_beginning_of_a_reply_is_an_answer():
    for end in range(len(GOOD)):
        with pytest.raises(ValueError, match=r"^it "):
            read_reply(GOOD[:end])


@pytest.mark.parametrize(
    ("text", "copy", "own"),
    [
        ("Ask O’Neill’s  band\nnow", "o'neill's band now", "O’Neill’s  band\nnow"),
        ("the “Tide” Trust", '"TIDE" trust', "“Tide” Trust"),
        ("Große Straße 5", "GROSSE STRASSE", "Große Straße"),
        (unicodedata.normalize("NFD", "at Café Zoé."), "Café Zoé", unicodedata.normalize("NFD", "Café Zoé")),
        ("😀 The ﬁrst Quillon™", "first quillon", "ﬁrst Quillon"),
        ("彼は東京に住む", "東京", "東京"),
        ("서울은 크다", "서울", "서울"),
        ("Anna and Joann", "Ann", None),
        ("Josés hat", "Jose", None),
        ("Apollo 11", "Apollo 1", None),
        ("Ada... set up", "...", None),
    ],
)
def test_matching_gives_the_sources_own_characters(text, copy, own):
    assert [text[slice(*at)] for at in Source(text).find(copy)] == ([own] if own else [])


@given(st.lists(st.text("aB`ßİé’中ﬁ1", min_size=1, max_size=4), min_size=1, max_size=8), st.data())
def test_any_run_of_words_is_found_where_it_stands(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    copy, text = " ".join(words[first : first + 3]), " \n".join(words)
    found = Source(text).find(copy.casefold())
    assert bool(found) == any(map(str.isalnum, copy))
    assert all(fold(text[slice(*at)]) == fold(copy) for at in found)


@pytest.mark.parametrize(
    ("node", "edge", "reason"),
    [
        ({"type": "Person", "name": "Noah Phantom"}, None, "ungrounded_name"),
        ({"type": "Spaceship", "name": "Harrow"}, None, "unknown_type"),
        ({"type": "Document", "name": "Harrow"}, None, "unknown_type"),
        ({"name": "Harrow"}, None, "malformed"),
        (ADA | {"aliases": ["The Countess"]}, None, "ungrounded_alias"),
        (ADA | {"properties": {"born": "1951"}}, None, "missing_quote"),
        (ADA | {"properties": {"born": "1951"}, "quote": "born in 1951"}, None, "ungrounded_quote"),
        (ADA | {"properties": {"born": "1920"}, "quote": "Ada Brennick"}, None, "ungrounded_property"),
        (None, {"type": "OWNS"}, "unknown_type"),
        (None, {"to": "Harrow"}, "unknown_endpoint"),
        (None, {"type": "BORN_IN"}, "wrong_endpoints"),
        (None, {"type": "WORKS_FOR", "quote": None}, "missing_quote"),
        (None, {"type": "WORKS_FOR", "quote": "works at Quillon Mill"}, "ungrounded_quote"),
        (None, {"confidence": "high"}, "malformed"),
    ],
)
def test_a_bad_claim_is_rejected_and_the_rest_stands(node, edge, reason):
    (facts,) = grounded([ADA, MILL, *filter(None, [node])], [SET_UP, *([SET_UP | edge] if edge else [])])
    assert reasons(facts) == [reason]
    assert names(facts) == [("Ada Brennick", "Person"), ("Quillon Mill", "Organization")]
    assert [edge.type for edge in facts.edges] == ["FOUNDED"]
    assert not any(node.properties or node.aliases for node in facts.nodes)


@pytest.mark.parametrize(
    ("text", "claimed", "kept"),
    [
        ("4 May 1951", "1951-05-04", "1951-05-04"),
        ("1951-05-04", "1951-05-04", "1951-05-04"),
        ("May 1951", "1951-05-01", "1951-05"),
        ("1951", "1951-01-01", "1951"),
        ("1951", "1951-05-04", "1951"),
        ("4 June 1951", "1951-05-04", "1951"),
        ("el 4 de mayo de 1951", "1951-05-04", "1951-05-04"),
        ("１９５１年５月４日", "1951-05-04", "1951-05-04"),
    ],
)
def test_a_date_is_no_more_exact_than_its_source(text, claimed, kept):
    (facts,) = grounded(
        [ADA | {"quote": "born", "properties": {"born": claimed}}], texts=[f"Ada Brennick, born {text}"]
    )
    assert [node.properties for node in facts.nodes if node.properties] == [{"born": kept}]
    assert reasons(facts) == ["ungrounded_property"] * (kept != claimed)


def test_each_fact_and_reject_goes_to_its_own_chunk():
    harrow, invented = {"type": "Place", "name": "Harrow"}, SET_UP | {"quote": "was set up by Ada"}
    texts = ["Nothing here.", STORY, "Harrow is wet."]
    nothing, story, other = grounded([ADA, MILL, harrow], [SET_UP, invented], texts)
    assert not (nothing.nodes or nothing.edges or nothing.rejects)
    assert len(names(story)) == 3 and len(story.edges) == 1 and reasons(story) == ["ungrounded_quote"]
    assert names(other) == [("Harrow", "Place")] and not other.edges


def test_an_edge_cannot_borrow_an_end_from_another_chunk():
    found = grounded([ADA, MILL], [SET_UP], ["Ada Brennick sails.", "Someone set up Quillon Mill."])
    assert not any(facts.edges for facts in found) and reasons(found[1]) == ["endpoint_not_in_chunk"]


def test_an_end_may_stand_in_the_title_or_as_an_alias():
    texts = [("Ada Brennick", "She set up Quillon Mill."), "Brennick set up Quillon Mill."]
    titled, aliased = grounded([ADA | {"aliases": ["Brennick", "she"]}, MILL], [SET_UP], texts)
    assert titled.edges[0].start.name == "Ada Brennick" and titled.nodes[0].span is None
    assert aliased.edges[0].start.name == "Brennick"


def test_a_name_is_not_found_in_another_documents_ordinary_word():
    firm, fruit = grounded([{"type": "Organization", "name": "Apple"}], texts=["Apple grew.", "I ate an apple."])
    assert names(firm) == [("Apple", "Organization")] and not fruit.nodes


def test_namesakes_in_one_pack_follow_their_quotes():
    nodes = [{"type": t, "name": "Jordan", "quote": q} for t, q in (("Person", "sang"), ("Place", "flooded"))]
    person, river = grounded(nodes, texts=["Jordan sang.", "Jordan flooded."])
    assert (names(person), names(river)) == ([("Jordan", "Person")], [("Jordan", "Place")])


def test_a_quote_that_stands_twice_is_taken_beside_its_names():
    text = "Bo set up a tent. Much later Ada Brennick set up Quillon Mill."
    (facts,) = grounded([ADA, MILL], [SET_UP | {"quote": "set up"}], [text])
    assert facts.edges[0].quote[0] == text.rindex("set up")


def on_a_day(text, reply, domain=GENERAL, locator="", speaker=None):
    sentences, marks = [Span("prose", *at) for at in split_sentences(text)], [Span(SPEAKER, 0, len(text), speaker)]
    chunk = Chunk("", locator, text, "", sentences, marks, date(2026, 3, 2))
    claims = read_reply(json.dumps({"nodes": [], "edges": []} | reply))
    return ground(claims, [Text("", "Note", text, chunk)], domain)[""]


@pytest.mark.parametrize(
    ("words", "kind", "claimed", "kept"),
    [
        ("yesterday", "date", "2026-03-01", "2026-03-01"),
        ("yesterday", "date", "2026-03-02", "2026-03"),
        ("last month", "date", "2026-02-14", "2026-02"),
        ("once. That was in 1951", "date", "1951", None),
        ("with 1,200 sacks", "integer", 1200, 1200),
        ("with 1,200 sacks", "integer", 120, None),
        ("for $2.5 million", "number", 2_500_000, 2_500_000),
        ("in Harrow blue", "text", "harrow blue", "harrow blue"),
        ("in Harrow blue", "text", "red", None),
    ],
)
def test_a_property_must_stand_in_the_sentence_of_its_quote(words, kind, claimed, kept):
    domain = replace(GENERAL, node_types=(NodeSpec("Organization", "", properties={"it": kind}),))
    node = MILL | {"quote": "opened", "properties": {"it": claimed}}
    facts = on_a_day(f"Quillon Mill opened {words}.", {"nodes": [node]}, domain)
    assert [node.properties["it"] for node in facts.nodes if node.properties] == [kept] * (kept is not None)
    assert reasons(facts) == ["ungrounded_property"] * (kept != claimed)


@pytest.mark.parametrize(
    ("is_open", "properties", "is_kept"),
    [
        (True, {"wares": ["flour", "bran"]}, True),
        (True, {"wares": ["flour", "gold"]}, False),
        (True, {"stock": {"flour": 90}}, False),
        (False, {"at": "1951-05-04T09:00:00Z"}, False),
    ],
)
def test_a_property_that_no_type_declares_is_checked_too(is_open, properties, is_kept):
    domain = replace(GENERAL, node_types=(NodeSpec("Organization", "", open=is_open),))
    node = MILL | {"quote": "sells", "properties": properties}
    facts = on_a_day("Quillon Mill sells flour and bran.", {"nodes": [node]}, domain)
    assert [node.properties for node in facts.nodes if node.properties] == [properties] * is_kept
    assert reasons(facts) == ["ungrounded_property"] * (not is_kept)


def test_handles_are_aliases_and_pronouns_are_no_names():
    aliases = ["@adab", "abrennick", "She", "the miller", "miller"]
    nodes = [ADA | {"aliases": aliases}, *({"type": "Organization", "name": name} for name in ("We", "I", "IT"))]
    text = "Ada Brennick (@adab, abrennick) is the miller. She and I know that we need IT."
    facts = on_a_day(text, {"nodes": nodes})
    assert names(facts) == [("Ada Brennick", "Person"), ("IT", "Organization")]
    assert facts.nodes[0].aliases == ["@adab", "abrennick"]
    assert sorted(reasons(facts)) == ["pronoun"] * 2 + ["ungrounded_alias"] * 3


@pytest.mark.parametrize(("label", "kept"), [("Co_founder", "co founder"), ("Founded", None), ("very " * 20, None)])
def test_a_label_is_short_and_says_more_than_the_type(label, kept):
    (facts,) = grounded([ADA, MILL], [SET_UP | {"label": label}])
    assert facts.edges[0].properties.get("label") == kept and reasons(facts) == ["long_label"] * (len(label) > 60)


@pytest.mark.parametrize(
    ("change", "roles", "reason"),
    [
        ({}, ["topic", "owner"], None),
        ({"owner": "Noah Phantom"}, ["topic"], "ungrounded_owner"),
        ({"kind": "Decision"}, ["topic"], None),
        ({"kind": "idea"}, None, "unknown_type"),
        ({"quote": "I will sell it"}, None, "ungrounded_quote"),
        ({"quote": "burn it"}, None, "ungrounded_quote"),
    ],
)
def test_a_statement_may_take_its_owner_and_topic_from_the_lines_above(change, roles, reason):
    task = {"kind": "task", "quote": "I will paint it", "owner": "Ada Brennick", "topic": "Quillon Mill"}
    reply = {"nodes": [ADA, MILL], "statements": [task | change]}
    facts = on_a_day("I will paint it, ~~or burn it~~.", reply, locator="Quillon Mill", speaker="Ada Brennick")
    assert len(facts.statements) == bool(roles) and [node.role for node in facts.nodes if node.role] == (roles or [])
    assert reasons(facts) == [reason] * bool(reason)


def test_a_short_name_counts_in_later_chunks_of_its_document_unless_two_things_have_it():
    texts = (STORY + " Ada Lowe keeps its books.", "QM grinds rye for Ada.", ("Physics", "QM is hard."))
    people = [ADA | {"aliases": ["Ada"]}, {"type": "Person", "name": "Ada Lowe", "aliases": ["Ada"]}]
    _, later, other = grounded([*people, MILL | {"aliases": ["QM"]}], texts=texts)
    assert (names(later), names(other)) == ([("QM", "Organization")], [])
