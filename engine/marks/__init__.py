"""Baskets of marked clips, and the scenes that were seen."""
