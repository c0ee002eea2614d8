"""Two meetings, of which the second reverses the first one's decision and ticks off its task."""

FIRST_MEETING = {
    "2026-03-02 committee.md": """Present: Nora Quill, Tom Weller

- We decided to repaint the boathouse roof in June.
- [ ] Nora Quill to order the scaffolding
"""
}
SECOND_MEETING = {
    "2026-03-09 committee.md": """Present: Nora Quill

- We decided not to repaint the boathouse roof in June after all.
- [x] Nora Quill to order the scaffolding
"""
}
