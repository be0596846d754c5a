"""The models, and WordNet."""
