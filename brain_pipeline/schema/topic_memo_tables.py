"""The tables of the memo from which topics are found, so that an edit splits no other source into phrases."""

from brain_pipeline.schema.table import Column, Table, Type

_SOURCE = Column("source_id", Type.TEXT, "The source.")
_NUMBER = Column("number", Type.INTEGER, "The sentence's place among the source's, from 0.")
_PHRASE = (
    Column("key", Type.TEXT, "The phrase's key."),
    Column("words", Type.INTEGER, "How many words it has. One with a hyphen counts once."),
)
SIGNS = {
    "after_the": 'follows "the" or a possessive',
    "after_a": 'follows "a" or another determiner',
    "after_on": "follows a preposition",
    "after_to": 'follows "to", a pronoun or a modal verb',
    "after_is": 'follows a form of "be" or "have"',
    "opens": "opens its sentence",
    "ends": "ends its sentence, or stands before punctuation",
    "before_object": "stands before what a verb would",
    "before_number": "stands before a number or a ticket",
}
"""What may be true of a use of a phrase."""
COUNTED = SIGNS | {
    "in_title": "stands in an agenda item's title",
    "open_left": "follows a content word",
    "open_right": "stands before a content word",
    "same_left": "follows the content word that it follows most",
    "same_right": "stands before the content word that it stands before most",
}

NOTE_SENTENCES = Table(
    "note_sentences",
    "One row per sentence of dated text or of a list, in a file.",
    key=("source_id", "number"),
    split_by="source_id",
    columns=(
        _SOURCE,
        _NUMBER,
        Column("chunk_id", Type.TEXT, "The chunk."),
        Column("char_start", Type.INTEGER, "Where it begins."),
        Column("char_end", Type.INTEGER, "Where it ends."),
        Column("occasion", Type.INTEGER, "A hash of its source and its day."),
        Column("wording", Type.INTEGER, "A hash of its letters, alike where only a number or an address differs."),
        Column("in_title", Type.BOOLEAN, "Whether an agenda item's title begins where it does."),
    ),
)

PHRASE_USES = Table(
    "phrase_uses",
    "One row per run of up to four content words in a sentence of `note_sentences`.",
    key=("source_id", "number", "name_start", "name_end"),
    split_by="source_id",
    columns=(
        _SOURCE,
        _NUMBER,
        Column("name_start", Type.INTEGER, "Where it begins in the chunk."),
        Column("name_end", Type.INTEGER, "Where it ends."),
        *_PHRASE,
        Column("first_chars", Type.INTEGER, "How much of the key is its first word's."),
        Column("last_chars", Type.INTEGER, "How much is its last word's."),
        Column("longer_left", Type.INTEGER, "A hash of the content word before it.", nullable=True),
        Column("longer_right", Type.INTEGER, "That of the one after it.", nullable=True),
        Column("is_capital", Type.BOOLEAN, "Whether its last word has a capital; null if it is first.", nullable=True),
        *(Column(name, Type.BOOLEAN, f"Whether it {does}.") for name, does in SIGNS.items()),
    ),
)

PHRASE_COUNTS = Table(
    "phrase_counts",
    "One row per phrase that is used on several occasions.",
    key=("key",),
    split_by="key",
    columns=(
        *_PHRASE,
        Column("first_word", Type.TEXT, "The key of its first word."),
        Column("last_word", Type.TEXT, "That of its last."),
        Column("occasions", Type.INTEGER, "How many occasions use it."),
        Column("lines", Type.INTEGER, "How many wordings do. All further counts are of the first use in each."),
        Column("fresh_occasions", Type.INTEGER, "How many occasions those are on."),
        Column("capitals", Type.NUMBER, "The share with a capital."),
        *(Column(name, Type.INTEGER, f"How often it {does}.") for name, does in COUNTED.items()),
    ),
)

TITLE_KEYS = Table(
    "title_keys",
    "One row per source and title of an agenda item.",
    key=("source_id", "name"),
    split_by="source_id",
    columns=(
        _SOURCE,
        Column("name", Type.TEXT, "The title."),
        Column("key", Type.TEXT, "Its key."),
        Column("core", Type.TEXT, 'That without words such as "update" at its ends, if any are left.', nullable=True),
    ),
)

ALIKE_TITLES = Table(
    "alike_titles",
    "One row per pair of titles that are of one thread, and rare word that they share.",
    key=("word", "one", "other"),
    columns=(
        Column("word", Type.TEXT, "The word."),
        Column("one", Type.TEXT, "A title's core."),
        Column("other", Type.TEXT, "The other's."),
    ),
)

TOPIC_TABLES = (NOTE_SENTENCES, PHRASE_USES, PHRASE_COUNTS, TITLE_KEYS, ALIKE_TITLES)
