"""Runs the analyses over many files, into the store."""
