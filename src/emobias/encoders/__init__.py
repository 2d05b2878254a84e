"""Text to vectors, with the cache."""
