"""Lines of text, and the indexes by which their words are found."""
