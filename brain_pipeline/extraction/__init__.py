"""What one source asserts by itself. Nothing here sees another source, so results can be stored and reused."""
