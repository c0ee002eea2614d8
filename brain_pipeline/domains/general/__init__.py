"""The `general` domain: people, organisations, places, works, events and ideas."""

from brain_pipeline.domains.general.relations import affiliations, relations
from brain_pipeline.domains.spec import Domain, EdgeSpec, NodeSpec
from brain_pipeline.sources.parsers import Parser

_AGENT = ("Person", "Organization")

GENERAL = Domain(
    name="general",
    description="Notes and documents on any subject.",
    node_types=(
        NodeSpec(
            "Person",
            "A human being, real or fictional.",
            properties={"born": "date", "died": "date"},
            folder="People",
            synonyms=("persona", "personas"),
            conflict="flag",
        ),
        NodeSpec(
            "Organization",
            "A company, institution, team or band.",
            properties={"founded": "date"},
            synonyms=("organización", "organizaciones"),
            conflict="flag",
        ),
        NodeSpec("Place", "A country, town, region, building or natural feature.", synonyms=("lugar", "lugares")),
        NodeSpec("Work", "A book, film, song, product or other creation.", properties={"released": "date"}),
        NodeSpec("Event", "Something that happened at a time.", properties={"date": "date"}),
        NodeSpec("Concept", "An idea or term, or a name that fits no other type.", synonyms=("concepto", "conceptos")),
        NodeSpec("Topic", "A tag that people put on their notes.", synonyms=("tema", "temas")),
    ),
    edge_types=(
        EdgeSpec("TAGGED", "A source carries a tag.", ("Document", "Memory", "Rollup"), ("Topic",), inverse="Tag of"),
        EdgeSpec("FOUNDED", "Set up.", _AGENT, ("Organization", "Place", "Event"), inverse="Founded by"),
        EdgeSpec("WORKS_FOR", "Works or worked for, or leads.", ("Person",), _AGENT, inverse="People", temporal=True),
        EdgeSpec(
            "BORN_IN",
            "Was born in.",
            ("Person",),
            ("Place",),
            sensitive=True,
            single_valued=True,
            inverse="Birthplace of",
        ),
        EdgeSpec(
            "LOCATED_IN",
            "Lies, is based or took place in.",
            ("Place", "Organization", "Event", "Work", "Concept"),
            ("Place",),
            inverse="Location of",
        ),
        EdgeSpec("PART_OF", "Is a part or member of.", inverse="Parts", temporal=True),
        EdgeSpec(
            "CREATED", "Wrote, directed, built or made.", _AGENT, ("Work", "Concept", "Place"), inverse="Created by"
        ),
        EdgeSpec("FAMILY_OF", "Is a relative or spouse of.", ("Person",), ("Person",), directed=False, temporal=True),
        EdgeSpec("RELATED_TO", "Has another stated relation to.", directed=False, temporal=True),
        EdgeSpec(
            "ATTENDED", "Was present at.", ("Person",), ("Document", "Event"), inverse="Attended by", by_rules=True
        ),
        EdgeSpec("CONTRADICTS", "Says what the other denies.", directed=False, sensitive=True),
    ),
    name_types={
        "person": "Person",
        "organization": "Organization",
        "place": "Place",
        "work": "Work",
        "event": "Event",
        "thing": "Concept",
    },
    namesakes=(("Person", "Place"), ("Work", "Place"), ("Work", "Person")),
    tagging=("Topic", "TAGGED"),
    hubs=("Document", "Memory"),
    time_roles=("Event", "Document", "Memory", "Rollup"),
    rules_without_llm=(relations, affiliations),
    replaced_by_head=(relations,),
    head_relations={
        "FOUNDED": ("Person", "Organization"),
        "WORKS_FOR": ("Person", "Organization"),
        "BORN_IN": ("Person", "Place"),
        "LOCATED_IN": (None, "Place"),
        "PART_OF": (None, None),
        "CREATED": ("Person", "Work"),
        "FAMILY_OF": ("Person", "Person"),
        "ATTENDED": ("Person", "Event"),
        "RELATED_TO": (None, None),
    },
    # Titles and citations are text like any other, so a publication can be read without the domain of its verses.
    parsers=(Parser("jwpub", (".jwpub",), "brain_pipeline.domains.tj.jwpub:parse"),),
)
