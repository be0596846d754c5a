"""The main screen, and one object for each group of its keys."""
