"""How generated pages, and the sources that hold people's words from the wiki, are marked."""

SEAL, NOTES_MARK = "brain_seal", "<!-- brain:notes"
"""The property that every generated page has, and the start of the comment that ends its generated text."""
HUMAN = "human"
"""Their origin. Their path is the page's, inside the wiki's folder."""
PAGE_OF, PAGE_TYPE = "page_of", "page_type"
"""On the notes of a generated page, the properties that hold its node's id and type; empty if it has no node."""
