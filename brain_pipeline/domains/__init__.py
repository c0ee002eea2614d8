"""A domain says which node and edge types a brain has. The rest of the package knows none of their names."""
