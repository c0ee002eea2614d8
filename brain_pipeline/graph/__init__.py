"""The graph's two backends, DuckDB and Neo4j, and the traversals over them."""
