"""Widgets draw and post messages. They neither rank nor read files."""
