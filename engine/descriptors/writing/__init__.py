"""Text in the picture: where it stands, and from when to when."""
