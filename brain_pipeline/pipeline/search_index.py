"""`search_index`: brings the index up to the snapshot."""

from brain_pipeline.search.index.builder import verify_index, write_index

run, verify = write_index, verify_index
