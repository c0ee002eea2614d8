"""What a compile prepares for search: flat arrays in one file, which a reader maps into memory."""
