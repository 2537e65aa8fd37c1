"""The package's exceptions."""


class DrivelError(Exception):
    """Has drivel's own message. With an output folder, the same call goes on from the work already saved."""


class InvalidInput(DrivelError, ValueError):
    """Lies in the data, the model or the options, so trying again cannot cure it."""
