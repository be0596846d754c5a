"""The sketch editor, and the other pictures of a query: its steps and its example."""
