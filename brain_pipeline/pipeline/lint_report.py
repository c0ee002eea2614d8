"""`lint_report`: writes the snapshot's findings, and those about the wiki's pages, to a page."""

from brain_pipeline.lint.report import write_lint_page

run = write_lint_page
