"""The query being edited, as immutable values, and its history."""
