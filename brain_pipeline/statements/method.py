"""Whether a brain's decisions and tasks are found by the head or by the rules. Importing this loads no model."""

from brain_pipeline.config.folder import BrainFolder

HEAD, RULES = "statements-head", "rules"
"""As `model_id` spells them."""
SURE_FROM = {(HEAD, "decision"): 0.8, (HEAD, "task"): 0.7, (RULES, "decision"): 0.6, (RULES, "task"): 0.6}
"""With less confidence, a statement is shown as doubtful. docs/quality.md says how often either sort is right."""


def is_doubtful(kind: str, confidence: float, model_id: str) -> bool:
    return confidence < SURE_FROM.get((model_id, kind), 0)


def method_for(brain: BrainFolder) -> str:
    return RULES if why_no_head(brain) else HEAD


def why_no_head(brain: BrainFolder) -> str | None:
    config = brain.config
    if config.compiler.extractor == "rules":
        return "compiler.extractor is rules"
    if config.search.embedder == "none":
        return "search.embedder is none"
    return None if config.brain.language.split("-")[0] == "en" else "the head knows only English"


def describe_method(brain: BrainFolder) -> str:
    reason = why_no_head(brain)
    local = f"rules, since {reason}" if reason else "the local head"
    by_extractor = {"llm": "the LLM", "hybrid": f"{local}, and the LLM where that is unsure"}
    return by_extractor.get(brain.config.compiler.extractor, local)
