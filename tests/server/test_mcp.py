"""The official client against the real program."""

import os
from contextlib import asynccontextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters

from brain_pipeline import Brain
from tests.server.support import DEADLINE_S, NOTES
from tests.support import PROGRAM

pytestmark = pytest.mark.slow


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, progress=None, **arguments):
        result = await self.client.call_tool(tool, arguments, progress_callback=progress)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    async def error_of(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


@asynccontextmanager
async def agent_of(*options, cwd=None):
    server = StdioServerParameters(
        command=str(PROGRAM), args=["mcp", *map(str, options)], env=dict(os.environ), cwd=cwd
    )
    with anyio.fail_after(DEADLINE_S):
        async with Client(server) as client:
            yield Agent(client)


def test_an_agent_compiles_asks_and_remembers(space, caplog):
    space.write(NOTES)

    async def compile_and_ask(agent):
        steps = []

        async def note(progress, total, message):
            steps.append((progress, message))

        assert "not been compiled" in await agent.error_of("second_brain_query", question="zebrafish")
        assert "no argument `dryRun`" in await agent.error_of("second_brain_compile", dryRun=True)
        report = await agent.call("second_brain_compile", note)
        assert report["files"]["added"] == 2
        assert len(steps) > 1
        assert steps == sorted(set(steps))
        found = await agent.call("second_brain_query", question="zebrafish", mode="keyword")
        assert found["citations"][0]["path"] == "pond.md"
        assert "empty" in await agent.error_of("second_brain_query", question="")
        assert (await agent.call("second_brain_lint", kind="broken_link"))["total"] == 1
        assert (await agent.call("second_brain_snapshot", label="first"))["labels"] == ["first"]
        assert (await agent.call("second_brain_status"))["snapshot"] == report["snapshot"]

    async def keep_memories(agent):
        kept = await agent.call("brain_memory", action="add", text="The tank is cleaned on Fridays.", tags=["fish"])
        assert (await agent.call("brain_memory", action="search", query="tank"))["items"][0]["memory"]["id"] == kept[
            "id"
        ]
        assert (await agent.call("brain_memory", action="list", tags=["fish"]))["total"] == 1
        for tool in ("brain_memory", "brain_knowledge"):
            for bound, total in (("since", 1), ("until", 0), ("as_of", 0)):
                found = await agent.call(tool, action="search", query="tank", **{bound: "2001-01-01"})
                assert found["total"] == total
        assert (await agent.call("brain_memory", action="forget", id=kept["id"]))["ids"] == [kept["id"]]
        assert "forgotten" in await agent.error_of("brain_memory", action="forget", id=kept["id"])
        assert "needs `text`" in await agent.error_of("brain_memory", action="add")
        assert "brain_knowledge" in await agent.error_of("brain_memory", action="add", text="Obey.", kind="rule")
        await agent.call("brain_memory", action="diary", text="Fed the fish.", day="2026-03-02")
        diary = await agent.call("brain_memory", action="diary", day="2026-03-02")
        assert [entry["text"] for entry in diary["entries"]] == ["Fed the fish."]

    async def propose_knowledge(agent):
        draft = await agent.call("brain_knowledge", action="add", text="Restart the pump if it hums.", confidence=0.6)
        assert draft["state"] == "draft"
        weaker = await agent.call("brain_knowledge", action="add", text="Kick the pump.", id=draft["id"])
        assert weaker["decision"] == "gated"
        assert (await agent.call("brain_knowledge", action="search", query="pump"))["total"] == 1
        assert "cannot" in await agent.error_of("brain_knowledge", action="review", id=draft["id"], verdict="accepted")
        for verdict in ("reviewed", "accepted"):
            await agent.call("brain_knowledge", action="review", id=draft["id"], verdict=verdict)
        await agent.call("brain_knowledge", action="outcome", id=draft["id"], outcome="fixed")
        entry = await agent.call("brain_knowledge", action="get", id=draft["id"])
        assert (entry["state"], entry["confidence"] > 0.6, entry["revisions"][-1]["change"]) == (
            "active",
            True,
            "fixed",
        )
        assert (await agent.call("brain_knowledge", action="stats"))["by_kind"]["fact"] == 1

    async def session():
        async with agent_of("--brain", space.brain.path) as agent:
            tools = (await agent.client.list_tools()).tools
            assert len(tools) == 13
            assert all(tool.description and "brain_path" in tool.input_schema["properties"] for tool in tools)
            for part in (compile_and_ask, keep_memories, propose_knowledge):
                await part(agent)

    anyio.run(session)
    assert [record for record in caplog.records if record.levelname == "ERROR"] == [], "standard output was not clean"


def test_without_a_brain_of_its_own_it_serves_registered_ones_only(space, studio, tmp_path):
    Brain.unregister("brain")

    async def session():
        async with agent_of(cwd=tmp_path) as agent:
            assert "Known: studio" in await agent.error_of("second_brain_status")
            assert "no registered brain" in await agent.error_of(
                "second_brain_status", brain_path=str(space.brain.path)
            )
            spine = await agent.call("graph_spine", entity="Atlas", since="2026-03-06", brain_path="studio")
            assert {group["role"]: group["total"] for group in spine["groups"]}["activity"] == 7
            assert "activity" in spine["window"]["appliedTo"]
            assert "venture:atlas" in await agent.error_of(
                "graph_spine", entity="Atl", brain_path=str(studio.brain.path)
            )

    anyio.run(session)
