"""The Obsidian wiki: which pages there are, what they say, and writing them without losing a person's words."""
