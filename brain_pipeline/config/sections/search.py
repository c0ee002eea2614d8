"""`[search]`: how passages are found."""

from pydantic import Field

from brain_pipeline.config.sections import Section

ENGLISH_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class SearchSection(Section):
    embedder: str = Field(default=ENGLISH_EMBEDDER, min_length=1)
    """The model that embeds passages: a Hugging Face name, a folder, or a server's model. `none` uses no vectors."""
    embedder_api_base: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """A server that answers `/embeddings`, such as `http://localhost:11434/v1`. Its key is `OPENAI_API_KEY`."""
    embedder_window: int = Field(default=512, ge=32)
    """The tokens that a server's embedder reads at once. A longer passage is sent in parts."""
    min_similarity: float = Field(default=0.35, ge=0, le=1)
    """The cosine from which a passage that shares no word with the question still counts as relevant."""


def embedder_for(language: str) -> str:
    """The local embedder that a new brain starts with."""
    return ENGLISH_EMBEDDER if language.split("-")[0] == "en" else MULTILINGUAL_EMBEDDER
