"""What a library holds, for someone who has no query yet: a poster for each video, and shots by subject."""
