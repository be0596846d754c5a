"""Playing a video, and cutting clips from it."""
