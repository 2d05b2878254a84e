"""From the answers of many readers to what holds of a text."""
