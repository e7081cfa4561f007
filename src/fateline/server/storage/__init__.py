"""The table service's store in SQLite or PostgreSQL, in the same database as the sessions."""
