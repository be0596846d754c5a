"""Video-to-video search."""
