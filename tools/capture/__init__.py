"""Makes the files in testdata/ with real servers."""
