"""The `studio` domain: a company that runs several ventures. Most of its graph arrives as graph records."""

from brain_pipeline.domains.spec import Domain, EdgeSpec, NodeSpec

STUDIO = Domain(
    name="studio",
    description="A company that runs several ventures, with their repositories, people and activity.",
    # The order is also that of a spine's groups, and of the candidates for a name that is not found.
    node_types=(
        NodeSpec("Portfolio", "A group of ventures.", open=True, always_page=True),
        NodeSpec("Venture", "A product or business that the studio runs.", open=True, always_page=True),
        NodeSpec("Repo", "A source code repository.", open=True, always_page=True),
        NodeSpec("Person", "A human being.", open=True, folder="People", always_page=True),
        NodeSpec("Code", "A file or module in a repository.", open=True, folder="Code"),
        NodeSpec("Activity", "A commit, release or other piece of work.", open=True, folder="Activities"),
        NodeSpec("Meeting", "A meeting or call.", open=True),
        NodeSpec("Channel", "A chat channel or a thread in one.", open=True),
        NodeSpec("Feed", "A stream of news or events.", open=True),
    ),
    edge_types=(
        EdgeSpec("PART_OF", "Belongs to.", open=True, inverse="Parts"),
        EdgeSpec("WORKS_ON", "Works on, or takes part in.", ("Person",), open=True, inverse="People"),
        EdgeSpec("AUTHORED", "Wrote or made.", ("Person",), open=True, inverse="Authored by"),
    ),
    name_types={"person": "Person"},
    # Never Portfolio, or a venture's spine would show its siblings' repositories.
    hubs=("Repo", "Venture", "Feed"),
    time_roles=("Activity", "Meeting", "Channel", "Feed"),
)
