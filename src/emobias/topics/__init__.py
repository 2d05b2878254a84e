"""What the corpus is about: the topic audit (Wegge & Klinger 2024)."""
