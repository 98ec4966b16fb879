"""What the engine raises. An argument of the wrong type or dtype raises Python's own `TypeError`."""


class Error(Exception):
    """The engine refused a call, and changed nothing."""


class InvalidValueError(Error, ValueError):
    """A value is NaN or out of range, has the wrong shape, or does not suit what it was given to."""


class NotFoundError(Error, LookupError):
    """Something has been removed, or nothing has the name."""


class BusyError(Error, RuntimeError):
    """A world or a batch was used while another thread, or the call that made this one, was using it."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class SceneError(Error, ValueError):
    """A scene, a robot's file or a saved world is malformed, or needs what the engine lacks."""


class EngineWarning(UserWarning):
    """Something was repaired, has no effect, or overflowed."""
