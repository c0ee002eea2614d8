"""The graph for its users: the two backends, traversals, SQL, exports and the analysts' models."""
