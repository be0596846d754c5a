"""Traces stretches of a query to the footage that they were copied from."""
