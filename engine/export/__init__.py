"""Clips, stills and edit lists from hits."""
