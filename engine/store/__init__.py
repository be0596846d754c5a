"""A library on disk: catalogue, columns and thumbnails."""
