"""The `tj` domain: Bible study, with Jehovah's Witnesses' publications among the sources. It ships no Bible text."""

from dataclasses import replace

from brain_pipeline.domains.general import GENERAL
from brain_pipeline.domains.spec import Domain, EdgeSpec, NodeSpec
from brain_pipeline.domains.tj.citations import citations, publication_id, unknown_verses

_VERSE, _PUBLICATION = ("Verse",), ("Publication",)

TJ = Domain(
    name="tj",
    description="Bible study: verses, the publications and notes that cite them, and their topics.",
    document=NodeSpec(
        "Publication",
        "A publication, talk or study note.",
        "pub:{slug}",
        open=True,
        synonyms=("publicación", "publicaciones"),
    ),
    document_id=publication_id,
    node_types=(
        NodeSpec(
            "Verse",
            "One verse of the Bible.",
            properties={"book": "integer", "chapter": "integer", "verse": "integer"},
            threshold=0.9,
            always_page=True,
            # Its name already says what its properties do.
            template='{% extends "entity.md.jinja" %}{% block facts %}{% endblock %}',
            synonyms=("scripture", "scriptures", "versículo", "versículos"),
        ),
        replace(GENERAL.nodes["Topic"], description="A subject of study, or a tag."),
        replace(GENERAL.nodes["Concept"], description="A teaching or term, or a name that fits no other type."),
        NodeSpec("Person", "Someone in the Bible or in history.", folder="People", synonyms=("persona", "personas")),
        GENERAL.nodes["Place"],
    ),
    edge_types=(
        EdgeSpec("CITED_IN", "A verse is cited in a publication.", _VERSE, _PUBLICATION, inverse="Cites"),
        EdgeSpec("EXPANDS", "Explains at length.", to_types=("Verse", "Topic", "Concept"), inverse="Explained in"),
        EdgeSpec("CROSS_REFERENCES", "Two verses are cited together.", _VERSE, _VERSE, directed=False),
        EdgeSpec("ABOUT", "Is titled after, tagged with or concerned with.", inverse="Subject of"),
        GENERAL.edges["CONTRADICTS"],
    ),
    name_types={"person": "Person", "place": "Place", "thing": "Concept"},
    namesakes=(("Person", "Place"),),
    tagging=("Topic", "ABOUT"),
    hubs=_PUBLICATION,
    time_roles=("Publication", "Memory", "Rollup"),
    rules=(citations,),
    parsers=GENERAL.parsers,
    checks=(unknown_verses,),
)
