"""What the main screen's keys do, one file for each topic."""
