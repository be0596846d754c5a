"""Clips as CSV, JSON and a contact sheet."""
