"""Clips as timelines and playlists, which point into the source videos."""
