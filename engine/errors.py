"""ShotfindError, the one error that callers need to catch, and its kinds."""


class ShotfindError(Exception):
    """Bad input or an unusable setting. The message is one line that names the cause and what to do."""


class UnreadableVideo(ShotfindError):
    """The message is the plain reason, without the file's name.

    If `__cause__` is an OSError, the fault is the disk's and not the file's, so another try may succeed.
    """


class GpuCannotDecode(ShotfindError):
    """The GPU lacks the video's codec, or failed on it. The CPU may still read it, and is the judge of damage."""


def reason(error: Exception) -> str:
    """One line for a report."""
    return str(error) if isinstance(error, ShotfindError) else f"an unexpected error: {error!r}"
