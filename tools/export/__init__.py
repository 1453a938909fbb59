"""Has DuckDB, Polars and Spark read what `export` writes."""
