"""Where a brain's files lie, what its settings are, and which brains this user has."""
