"""Files to pixels, sound and subtitles."""
