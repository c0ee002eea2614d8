"""Leads: an LLM's few sentences on where a thing or a period stands, each checked against the quotes that it cites."""
