"""Shots, from a small picture of every frame: the transitions between them, and the frame that stands for each."""
