"""Playing, trimming and exporting clips."""
