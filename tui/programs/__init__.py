"""Other programs that the app starts: its own indexer, mpv, and tmux for the clipboard."""
