"""Small mechanisms that every layer uses. Nothing here knows what a brain is."""
