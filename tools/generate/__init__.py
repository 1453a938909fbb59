"""Writes source files from the answers of real servers."""
