"""The processes and clusters that run the tasks of indexing."""
