"""Indexing runs as other processes see them: in the background, watching, stopped, and asked how far they are."""
