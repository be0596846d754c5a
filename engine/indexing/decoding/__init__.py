"""What a worker does for the key-frames analysis: a span of a video, through its shots, to chunks of rows."""
