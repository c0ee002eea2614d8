"""Events, and the memories, tags and rollups that are made of them. All of it lives in the journal."""
