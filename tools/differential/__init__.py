"""Random DDL, rows and filters, compared with real servers."""
