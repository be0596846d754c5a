"""What the user is doing, as plain values: the query, its history, the cursor. Nothing here knows Textual."""
