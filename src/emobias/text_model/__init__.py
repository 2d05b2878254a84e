"""What a text says of its answers, learned from other texts. Gold and the reader model both start from it."""
