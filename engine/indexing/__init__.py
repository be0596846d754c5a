"""Runs media, descriptors and models over many files, into the store."""
