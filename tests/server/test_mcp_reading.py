"""The tools that read and list, through the official client, and how they keep to a budget."""

import re

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain_pipeline.core.budget import count_tokens
from brain_pipeline.server.mcp.paging import more, paged
from brain_pipeline.server.mcp.search import UNSIZED_BUDGET
from tests.server.meetings import MINUTES
from tests.server.test_mcp import agent_of

FEE = "Ilka Varga took mooring fees of {0},{1}0.{1}."


@given(
    st.text("ab 水", max_size=400), st.lists(st.text("ab 1\n.水🐟", max_size=300), max_size=8), st.integers(200, 600)
)
def test_no_budget_is_passed_and_the_ending_counts_what_was_shown(head, items, budget):
    items = [f"<{number}>{item}" for number, item in enumerate(items)]
    text = paged(head, items, budget, lambda shown: more(shown, len(items)))
    shown = len(re.findall(r"<\d>", text))
    assert count_tokens(text) <= budget
    assert shown == len(items) or (shown and text.endswith(f"offset={shown}."))


@pytest.mark.slow
def test_an_agent_reads_lists_and_catches_up(space):
    fees = {f"fees/{book}.md": " ".join(FEE.format(book, n) for n in range(10, 50)) for book in range(50)}
    space.build_all(MINUTES | fees)

    async def read(agent, tool, **arguments):
        result = await agent.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        assert count_tokens(result.content[0].text) <= arguments.get("budget", 2000)
        return result.content[0].text

    async def read_all(agent, tool, **arguments):
        pages = [await read(agent, tool, budget=200, **arguments)]
        while rest := re.search(r"call again with offset=(\d+)", pages[-1]):
            pages.append(await read(agent, tool, budget=200, offset=int(rest[1]), **arguments))
        assert len(pages) > 1
        return "\n".join(pages)

    async def statements(agent):
        decided = await read(agent, "second_brain_decisions", about="ferry")
        assert decided.startswith("1 standing decision.") and "painted green" in decided
        around = await read(agent, "second_brain_source", id=re.search(r" (\w{16})\]", decided)[1])
        assert "the cited one" in around and "gulls" in around and "new queue" in around
        assert "winch" not in await read(agent, "second_brain_tasks")
        assert "winch" in await read(agent, "second_brain_tasks", as_of="2026-03-05", owner="Tomas Reyl")
        assert "done on 2026-03-09" in await read(agent, "second_brain_tasks", status="done")
        assert "No standing decision was found" in await read(agent, "second_brain_decisions", since="2026-03-03")
        nearest = await read(agent, "second_brain_decisions", about="nesting gulls")
        assert nearest.startswith("No standing decision about") and "lighthouse" in nearest
        assert "Nobody" in await agent.error_of("second_brain_tasks", owner="Nobody", about="ferry")
        brief = await read_all(agent, "second_brain_brief", since="2026-03-01")
        assert [brief.count(words) for words in ("painted green", "drain the old", "oil the winch")] == [1, 1, 1]
        assert "## Done" in brief and "## Done" not in await read(agent, "second_brain_brief", as_of="2026-03-05")

    async def pages_and_sources(agent):
        whole = await read_all(agent, "second_brain_source", id="2026-03-09.md")
        assert re.findall(r"counted (\d+) herons", whole) == [str(n) for n in range(40)]
        page = await read_all(agent, "second_brain_page", id="Marta Okonedo")
        assert "drain the old billing queue" in page and "[[" not in page
        assert "the cited one" in await read(agent, "second_brain_source", id=re.search(r"\((\w{16})\)", page)[1])
        assert "person:marta-okonedo" in await agent.error_of("second_brain_page", id="Okon")
        assert "no source" in await agent.error_of("second_brain_source", id="../config.toml")

    async def json_keeps_to_a_budget_too(agent):
        assert "second_brain_source" in await read(agent, "second_brain_query", question="herons", budget=800, k=30)
        assert '"capped":true' in await read(agent, "graph_spine", entity="Marta Okonedo", budget=400)

    async def a_call_with_no_size_is_bounded(agent):
        for tool, arguments, size in (
            ("second_brain_query", {"question": "mooring fees"}, {"k": 6}),
            ("graph_spine", {"entity": "Ilka Varga"}, {"per_group": 60}),
        ):
            plain, sized = [
                (await agent.client.call_tool(tool, arguments | more)).content[0].text for more in ({}, size)
            ]
            assert count_tokens(plain) <= UNSIZED_BUDGET < count_tokens(sized)

    async def session():
        async with agent_of("--brain", space.brain.path) as agent:
            for part in (statements, pages_and_sources, json_keeps_to_a_budget_too, a_call_with_no_size_is_bounded):
                await part(agent)

    anyio.run(session)
