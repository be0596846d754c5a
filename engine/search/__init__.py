"""From a query to hits: one ranker for each modality, then fusion, sequences and merging."""
