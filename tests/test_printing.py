"""What commands print for people."""

from typer.testing import CliRunner

from brain_pipeline.cli.main import build_app


def printed(space, *arguments):
    result = CliRunner().invoke(build_app(), [*arguments, "--brain", str(space.brain.path)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_a_note_and_its_subject_are_named_once_among_a_things_company(space):
    space.build_all(
        {"Ada Brennick.md": "Ada Brennick is an engineer.", "a.md": "We saw [[Ada Brennick]] with Marta Okonedo."}
    )
    assert [each.name for each in space.brain.query("Marta Okonedo").related].count("Ada Brennick") == 1
    assert "Mentioned together with: Ada Brennick (1)\n" in printed(space, "query", "Marta Okonedo")


def test_a_dry_run_says_which_chunks_only_a_backfill_redoes(space, llm_server):
    space.build({"a.md": "We thanked Marta Okonedo."})
    assert "Stale" not in printed(space, "compile", "--dry-run")
    llm_server.attach(space.brain, extractor="llm")
    assert "1 chunk, which only `brain backfill` redoes" in printed(space, "compile", "--dry-run")
    assert printed(space, "config", "unset", "compiler.max_llm_calls") == "compiler.max_llm_calls is not set.\n"
