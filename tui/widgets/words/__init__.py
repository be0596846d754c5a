"""Widgets that show what is said and written."""
