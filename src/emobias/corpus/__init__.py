"""The table contract, users' files, the catalog, translation and gates."""
