"""From a container to frames and key-frames, at the times that a player shows."""
