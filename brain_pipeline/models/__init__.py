"""Getting and running models, and keeping what they answer."""
