"""What an LLM gains over the local models, and at what cost."""
