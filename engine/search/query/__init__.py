"""Queries, and how they are read from text and from files."""
