"""The one error that callers need to catch."""


class ShotfindError(Exception):
    """Bad input or an unusable setting. The message is one line that names the cause and what to do."""
