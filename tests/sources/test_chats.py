"""Exports of ChatGPT, Claude, Slack and WhatsApp, and transcripts."""

import json
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import SPEAKER
from tests.sources.samples import chunks, parse, texts

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
MARCH_3 = 1_772_532_000


def node(parent, role, *parts, at=MARCH_3, **more):
    content = {"content_type": "text", "parts": parts}
    return {"parent": parent, "message": {"author": {"role": role}, "create_time": at, "content": content, **more}}


def chatgpt(mapping, current=None):
    return json.dumps([{"title": "Rye", "mapping": mapping, "current_node": current}])


def test_chatgpt_shows_the_kept_branch_without_the_machinery():
    answer = 'Ask \ue200entity\ue202["people","Ada Hale",0]\ue201 **now**. \ue200cite\ue202turn0search1\ue201'
    mapping = {
        "a": node(None, "system", "Be brief."),
        "b": node("a", "user", {"content_type": "image_asset_pointer"}, "How long, 2*3*4?"),
        "c": node("b", "assistant", "search(rye)", recipient="web"),
        "d": node("c", "tool", "Results."),
        "e": node("d", "assistant", f"{answer}\n\n| Flour | Hours |\n|-|-|\n| Rye | 6 |", at=MARCH_3 + 86400),
        "f": node("b", "assistant", "Ten minutes.", at=MARCH_3 + 90000),
    }
    assert chunks(parse("conversations-001.json", chatgpt(mapping, "e"))) == [
        ("Rye, 2026-03-03 10:00", "Rye\n\nUser: How long, 2*3*4?"),
        ("Rye, 2026-03-04 10:00", "ChatGPT: Ask Ada Hale now.\n\nFlour: Rye | Hours: 6"),
    ]
    assert texts(parse("c.json", chatgpt(mapping)))[-1] == "ChatGPT: Ten minutes."
    with pytest.raises(UnreadableSource, match="cut short"):
        parse("c.json", chatgpt(mapping)[:-40])


@seeded
@given(st.lists(st.integers(0, 20), min_size=1, max_size=12), st.integers(0, 20))
def test_any_tree_gives_the_path_to_its_current_message(choices, current):
    parents = [None, *(choice % (number + 1) for number, choice in enumerate(choices))]
    mapping = {
        str(n): node(None if parent is None else str(parent), "user", f"m{n}") for n, parent in enumerate(parents)
    }
    path = [current % len(parents)]
    while parents[path[0]] is not None:
        path.insert(0, parents[path[0]])
    assert texts(parse("c.json", chatgpt(mapping, str(path[-1]))))[1:] == [f"User: m{number}" for number in path]


def test_a_chat_export_is_not_held_to_the_limit_on_text():
    padded = chatgpt({"a": node(None, "user", "Hello.")}) + " " * 2**20
    assert texts(parse("c.json", padded, max_text_mb=1)) == ["Rye", "User: Hello."]


def test_claude_keeps_the_latest_branch_and_drops_its_thinking():
    def sent(key, parent, sender, minute, **more):
        return {
            "uuid": key,
            "parent_message_uuid": parent,
            "sender": sender,
            "created_at": f"2026-03-03T10:0{minute}:00Z",
            **more,
        }

    parts = [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "Six hours."}]
    messages = [
        sent("a", "0", "human", 0, text="How long?", attachments=[{"file_name": "r.txt", "extracted_content": "Rye."}]),
        sent("b", "a", "assistant", 1, text="Ten minutes."),
        sent("c", "a", "assistant", 2, text="Hmm. Six hours.", content=parts),
    ]
    assert chunks(parse("c.json", json.dumps([{"name": "Rye", "chat_messages": messages}]))) == [
        ("Rye, 2026-03-03 10:00-10:02", "Rye\n\nUser: How long?\n\n[attached: r.txt]\n\nRye.\n\nClaude: Six hours.")
    ]


def test_other_json_and_logs_are_no_chats():
    assert texts(parse("a.json", '{"mapping": {"name": {"type": "text"}}}')) == ["name.type: text"]
    assert texts(parse("a.txt", "2026-03-03 10:00 - INFO: started")) == ["2026-03-03 10:00 - INFO: started"]


def test_slack_markup_threads_and_notices():
    def sent(second, text, **more):
        return {"type": "message", "user": "U1", "ts": f"{MARCH_3 + second}.0", "text": text, **more}

    thread = {"thread_ts": f"{MARCH_3}.0"}
    day = [
        sent(0, "*Valve* for <#C1|boiler>?", user_profile={"real_name": "Wren"}, **thread),
        sent(60, "<@U1> joined", subtype="channel_join"),
        sent(120, "Pay ~9~ 12 &amp; see <https://x.org/7|this>, <@U9>", files=[{"name": "a.pdf"}]),
        sent(180, "Mine, says a_b_c.", **thread),
    ]
    parsed = parse("boiler/2026-03-03.json", json.dumps(day))
    assert parsed.title == "#boiler, 2026-03-03" and "U9" in parsed.warnings[0]
    assert chunks(parsed) == [
        ("Thread: Valve for #boiler?, 2026-03-03 10:00-10:03", "Wren: Valve for #boiler?\n\nWren: Mine, says a_b_c."),
        ("2026-03-03 10:02", "Wren: Pay 12 & see this, U9 [attached: a.pdf]"),
    ]
    assert "https://x.org/7" in [mark.target for mark in parsed.blocks[-1].marks]


HEADERS = [
    "%d/%m/%Y, %H:%M - ",
    "%m/%d/%y, %I:%M\u202f%p - ",
    "%d.%m.%y, %H:%M - ",
    "%Y-%m-%d %H:%M - ",
    "[%d/%m/%Y, %H:%M:%S] ",
    "\u200e[%m/%d/%y, %I:%M:%S\u202f%p] ",
    "[%d.%m.%Y klo %H.%M.%S] ",
    "[%H:%M, %d/%m/%Y] ",
]
WORDS = st.lists(st.sampled_from(["hall", "note:", "12:30", "Zoë", "-", "14/02"]), min_size=1, max_size=4).map(" ".join)
SAID = st.lists(WORDS, min_size=1, max_size=3).map("\n".join)
SPEAKERS = st.sampled_from(["Nerys Colbourne", "+44 7700 900123", "Mam 🌷"])


@seeded
@given(
    st.sampled_from(HEADERS),
    st.lists(st.tuples(st.integers(0, 50_000), SPEAKERS, SAID), min_size=1, max_size=5),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatsapp_in_any_layout_gives_back_what_was_said(header, messages, encoding):
    at, written, expected = datetime.fromisoformat("2026-02-14"), "", []
    for number, (minutes, speaker, said) in enumerate(messages):
        at += timedelta(minutes=minutes if number else minutes % 1440)
        written += f"{at.strftime(header)}{speaker}: {said}\n"
        expected.append((f"{speaker}: {said}", at.date(), at.time()))
    parsed = parse("choir.txt", written.replace("\n", "\r\n").encode(encoding))
    assert [(block.text, block.day, block.clock) for block in parsed.blocks] == expected


def test_whatsapp_drops_what_the_app_wrote():
    lines = [
        "Choir: \u200eMessages and calls are end-to-end encrypted.",
        "~\u202fNerys: \u200eBild weggelassen",
        "~\u202fNerys: \u200e<attached: 0001-PHOTO.jpg>",
        "Nerys: <Media omitted>\nThe hall",
        "Dafydd: ~Monday~ *Tuesday* \u200e<This message was edited>",
    ]
    parsed = parse("WhatsApp Chat - Choir.zip/_chat.txt", "".join(f"[14/02/2026, 18:03:00] {n}\n" for n in lines))
    assert parsed.title == "WhatsApp Chat - Choir"
    assert texts(parsed) == ["Nerys: [attached: 0001-PHOTO.jpg]", "Nerys: The hall", "Dafydd: Tuesday"]


def test_whatsapp_tells_day_from_month_by_the_whole_file_or_says_that_it_cannot():
    def chat(*days, **settings):
        return parse("a.txt", "".join(f"{day}/2026, 18:03 - Ada: hi\n" for day in days), **settings)

    assert chat("03/04", "03/14").blocks[0].day == date(2026, 3, 4)
    assert chat("12/01", "01/02").blocks[0].day == date(2026, 1, 12)
    assert chat("03/04", date_order="dmy").blocks[0].day == date(2026, 4, 3)
    open_question = chat("03/04")
    assert "sources.date_order" in open_question.warnings[0] and open_question.blocks[0].day is None
    assert chunks(open_question) == [("03/04/2026, 18:03", "Ada: hi")]


def subtitles(cues, kind="vtt", step=3):
    def stamp(second):
        return f"00:{second // 60:02}:{second % 60:02}{'.' if kind == 'vtt' else ','}000"

    blocks = (f"{n + 1}\n{stamp(n * step)} --> {stamp(n * step + step)}\n{cue}\n" for n, cue in enumerate(cues))
    return "WEBVTT\n\n" * (kind == "vtt") + "\n".join(blocks)


@seeded
@given(
    st.lists(
        st.tuples(st.sampled_from(["Ada Hale", "Tom"]), st.sampled_from(["we go", "yes.", "at 3: no"])),
        min_size=2,
        max_size=8,
    ),
    st.sampled_from([("vtt", "<v {}>{}</v>"), ("vtt", "{}: {}"), ("srt", "{}: <i>{}</i>"), ("srt", "[{}]: {}")]),
)
def test_cues_are_joined_into_turns(cues, layout):
    turns = []
    for speaker, said in cues:
        if turns and turns[-1].startswith(speaker):
            turns[-1] += f" {said}"
        else:
            turns.append(f"{speaker}: {said}")
    kind, form = layout
    assert texts(parse(f"a.{kind}", subtitles([form.format(*cue) for cue in cues], kind))) == turns


def test_rolling_captions_are_read_once_and_located_by_the_minute():
    parsed = parse("a.vtt", subtitles(["the ferry\nstops<00:00:01.000><c> in</c>", "stops in\nNovember"], step=50))
    assert chunks(parsed) == [("minutes 0-1", "the ferry stops in November")]


def test_a_colon_names_no_speaker_and_a_broken_cue_is_counted():
    text = subtitles(["Remember: salt.", "And rye.", "And time.", "Lost."], "srt").replace("00:00:12,000", "soon")
    parsed = parse("a.srt", text)
    assert not [mark for block in parsed.blocks for mark in block.marks if mark.kind == SPEAKER]
    assert parsed.warnings[0].startswith("1 of its cues")


def test_an_assistant_a_role_and_a_bare_address_are_no_people(space):
    answer = {"author": {"role": "assistant"}, "content": {"parts": ["it will rain"]}}
    cue = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Host>welcome\n\n00:03.000 --> 00:04.000\n<v Claude>thanks\n"
    space.build(
        {
            "conversations.json": json.dumps([{"mapping": {"a": {"id": "a", "message": answer}}}]),
            "talk.vtt": cue,
            "shop.eml": "From: noreply@shop.example\nSubject: order\n\nit has shipped",
            "bare.eml": "From: nq@x.org\nSubject: slates\n\nthey came",
            "named.eml": "From: Nora Quill <nq@x.org>\nSubject: lead\n\nit came",
        }
    )
    assert {key for key in space.nodes() if key.startswith("person:")} == {"person:claude", "person:nora-quill"}


@pytest.mark.parametrize("words", ["It is 4.50 (each)", "example.com (our site)", "plan.pdf (the new one)"])
def test_words_in_brackets_are_no_attachment(words):
    chat = f"14/03/2026, 09:06 - Bo: {words}\n14/03/2026, 09:07 - Bo: plan.pdf (Datei angehängt)\n"
    assert texts(parse("WhatsApp Chat.txt", chat)) == [f"Bo: {words}", "Bo: [attached: plan.pdf]"]
