"""The steps of a search, in their order: filter, keyword, vector, graph, rank. `--explain` calls them stages."""
