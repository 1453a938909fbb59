"""Has real servers run what `undo`, `mysqlbinlog` and `extract` write."""
