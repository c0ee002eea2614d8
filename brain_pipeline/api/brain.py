"""`Brain`, which inherits its methods from one class for each topic."""

from brain_pipeline.api.analytics import AnalyticsApi
from brain_pipeline.api.browsing import BrowsingApi
from brain_pipeline.api.compile import CompileApi
from brain_pipeline.api.corrections import CorrectionsApi
from brain_pipeline.api.events import EventsApi
from brain_pipeline.api.graph import GraphApi
from brain_pipeline.api.lint import LintApi
from brain_pipeline.api.maintenance import MaintenanceApi
from brain_pipeline.api.memories import MemoriesApi
from brain_pipeline.api.reading import ReadingApi
from brain_pipeline.api.search import SearchApi
from brain_pipeline.api.server import ServerApi
from brain_pipeline.api.statements import StatementsApi
from brain_pipeline.api.status import StatusApi


class Brain(
    CompileApi,
    StatusApi,
    AnalyticsApi,
    ServerApi,
    BrowsingApi,
    ReadingApi,
    GraphApi,
    SearchApi,
    LintApi,
    CorrectionsApi,
    MaintenanceApi,
    EventsApi,
    MemoriesApi,
    StatementsApi,
):
    """One brain: `Brain("my-brain")` opens it, and `Brain.init("my-brain", sources=["~/notes"])` makes it.

    Expected failures are `BrainError`s, whose messages name the cause and the remedy.
    """
