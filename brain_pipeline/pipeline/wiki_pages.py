"""`wiki_pages`: brings the wiki's folder up to the snapshot."""

from brain_pipeline.lint import pages
from brain_pipeline.wiki.sync import sync_wiki

run, verify = sync_wiki, pages.verify
