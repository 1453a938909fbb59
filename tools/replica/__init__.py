"""The SQLite example, behind real servers."""
