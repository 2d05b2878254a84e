"""Reading users' files: `read.read_source` for a corpus, `requests` for the rows that a model is asked about."""
