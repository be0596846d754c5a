"""Searching and filtering by the names of files and folders, title tags and chapter titles."""
