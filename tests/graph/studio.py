"""A small studio, as graph records."""

from datetime import UTC, datetime, timedelta

from brain_pipeline.schema.records import record_lines

LOAD = ["graph_load"]


def node(kind, name, parent=None, edge="PART_OF", **more):
    own = {"id": f"{kind.lower()}:{name.lower()}", "type": kind, "name": name, **more}
    return [own, *([{"type": edge, "from": own["id"], "to": parent}] if parent else [])]


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def records_file(*groups, name="studio"):
    return {f"{name}.graph.jsonl": record_lines(record for group in groups for record in group)}


def studio_file():
    """Atlas has two repos, a person, a feed with one item, and 12 pushes, of which 3 are of this week."""
    return records_file(
        node("Portfolio", "North"),
        node("Venture", "Atlas", "portfolio:north", aliases=["Project Straße"], properties={"stage": "seed"}),
        node("Venture", "Borealis", "portfolio:north"),
        node("Repo", "atlas-api", "venture:atlas", at=days_ago(400)),
        node("Repo", "atlas-web", "venture:atlas", at=days_ago(400)),
        node("Repo", "borealis-app", "venture:borealis"),
        node("Person", "Ana", "repo:atlas-api", "WORKS_ON"),
        [{"type": "WORKS_ON", "from": "person:ana", "to": "repo:borealis-app"}],
        node("Feed", "releases", "venture:atlas", at="2020-01-01"),
        node("Channel", "announce", "feed:releases", at=days_ago(2)),
        node("Channel", "timeless", "feed:releases"),
        *(node("Activity", f"push-{n}", "repo:atlas-api", at=days_ago(n + 1 if n < 3 else n + 30)) for n in range(12)),
    )
