"""Pictures as a viewer sees them, whether from a video, a file or the web."""
