"""The code behind ./mm. It uses only the standard library of Python 3.8.

Every call imports `main`, `commands`, `places`, `record` and `variables`, so those avoid slow modules such as
pathlib, re, subprocess and typing. The rest is imported only when there is something to install or build.
"""


class SetupError(Exception):
    """Something could not be installed or built. The message is for the user."""
