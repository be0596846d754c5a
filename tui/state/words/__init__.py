"""What is said and written, and names: offers to search for them, and a video's transcript."""
