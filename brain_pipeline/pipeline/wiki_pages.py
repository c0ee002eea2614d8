"""`wiki_pages`: brings the wiki's folder up to the snapshot."""

from brain_pipeline.core.progress import Progress
from brain_pipeline.lint import pages
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.options import Options
from brain_pipeline.snapshot import ProjectionResult, Snapshot
from brain_pipeline.wiki.sync import sync_wiki

verify = pages.verify


def run(snapshot: Snapshot, inputs: Inputs, options: Options, progress: Progress) -> ProjectionResult:
    inputs.require_wiki()
    return sync_wiki(snapshot, progress, allow_empty=options.allow_empty)
