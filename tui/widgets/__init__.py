"""Widgets draw and post messages. They get what they need when they are made, and never wait for the library."""
