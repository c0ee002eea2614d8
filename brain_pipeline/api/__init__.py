"""`Brain`, the public Python API. Each module holds the methods of one area, and imports heavy libraries late."""
