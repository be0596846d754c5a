"""From pictures and sketches to lines of cells, in the background."""
