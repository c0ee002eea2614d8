"""The stages of a search, in their order: filter, keyword, vector, graph, rank."""
