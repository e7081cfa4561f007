"""The records that the table service stores, and the interface of its store."""
