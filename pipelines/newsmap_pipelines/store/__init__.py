"""The state folder: SQLite files that remember what earlier runs learned."""
