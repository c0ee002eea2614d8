"""The public class, put together from its areas."""

from brain_pipeline.api.analysis import Analysis
from brain_pipeline.api.compiling import Compiling
from brain_pipeline.api.graph import Graph
from brain_pipeline.api.inspecting import Inspecting
from brain_pipeline.api.learning import Learning
from brain_pipeline.api.remembering import Remembering
from brain_pipeline.api.reviewing import Reviewing
from brain_pipeline.api.searching import Searching
from brain_pipeline.api.serving import Serving
from brain_pipeline.api.upkeep import Upkeep


class Brain(Compiling, Inspecting, Analysis, Serving, Graph, Searching, Reviewing, Upkeep, Learning, Remembering):
    """One brain: `Brain("my-brain")` opens it, and `Brain.init("my-brain", sources=["~/notes"])` makes it.

    Expected failures are `BrainError`s, whose messages name the cause and the remedy.
    """
