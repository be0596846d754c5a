"""The networks, and WordNet."""
