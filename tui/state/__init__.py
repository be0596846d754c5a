"""Objects that own the search, the marks and practice, and announce changes. Nothing here imports Textual."""
