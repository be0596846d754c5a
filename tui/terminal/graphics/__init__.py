"""From pixels to what a terminal draws: block glyphs, sixel and kitty graphics."""
