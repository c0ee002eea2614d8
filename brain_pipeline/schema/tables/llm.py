"""The history of requests to LLMs and hosted embedders."""

from brain_pipeline.schema.table import Column, Table, Type

LLM_CALLS = Table(
    "llm_calls",
    "One row per request to a model server, retries included. It holds no text.",
    key=("call_id",),
    history=True,
    columns=(
        Column("call_id", Type.INTEGER, "Its place in the order of sending."),
        Column("budget_id", Type.TEXT, "The command, night or backfill whose caps it counted against."),
        Column("run_id", Type.TEXT, "The Dagster run that sent it, if one did.", nullable=True),
        Column("purpose", Type.TEXT, "What it was for, such as `extraction` or `embedding`."),
        Column("model_id", Type.TEXT, "The model."),
        Column("prompt_version", Type.TEXT, "The prompt's label, for an extraction.", nullable=True),
        Column("started_at", Type.TIME, "When it was sent."),
        Column("outcome", Type.TEXT, "`ok`, `unfinished` if its process was killed, or a fault such as `cut_off`."),
        Column("latency_ms", Type.INTEGER, "How long it took.", nullable=True),
        Column("prompt_tokens", Type.INTEGER, "As the provider counted them.", nullable=True),
        Column("completion_tokens", Type.INTEGER, "As the provider counted them.", nullable=True),
        Column("cost_usd", Type.NUMBER, "Null without a price; without counts, the most that it can be.", True),
        Column("reasoning_tokens", Type.INTEGER, "The part of `completion_tokens` that was thought.", nullable=True),
        Column("reasoning_effort", Type.TEXT, "`compiler.llm_reasoning_effort`, if it was set.", nullable=True),
        Column("guessed_prompt_tokens", Type.INTEGER, "From the text alone; estimates are calibrated on it.", True),
        Column("guessed_completion_tokens", Type.INTEGER, "The same for the reply, without thought.", nullable=True),
    ),
)
