"""The terminal: what it can do, how pictures reach it, and how fast they may."""
