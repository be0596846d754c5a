"""Clips as video files and stills."""
