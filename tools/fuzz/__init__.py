"""Seeds, runs and measures the fuzz targets."""
