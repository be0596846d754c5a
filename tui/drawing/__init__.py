"""From state to lines of cells, in the background and at the pace of the link."""
