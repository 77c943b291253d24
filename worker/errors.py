"""The one kind of error that is shown to users as it is."""


class UserError(Exception):
    """Something that the user can mend. The message names the cause, and is printed without a traceback."""
