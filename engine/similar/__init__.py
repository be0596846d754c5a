"""Video-to-video search (LxTube)."""
