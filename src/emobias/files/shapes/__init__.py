"""A table to long form, where a row has one text and one reader."""
