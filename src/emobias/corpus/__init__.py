"""The table contract, the catalog, translation and gates."""
