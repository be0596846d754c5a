"""Looking for words in what is said and written."""
