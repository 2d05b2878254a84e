"""Users' files in three steps: bytes to a table (`formats`), a table to long form (`shapes`), columns to roles."""
