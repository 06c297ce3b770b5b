"""The exceptions that the library's become."""


class InvalidInput(ValueError):
    """Bad input. The message names the argument, the place and the way out.

    Attributes:
        row, column: The place, counted from 0, or None where there is none.
    """

    def __init__(self, message: str, row: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.row = row
        self.column = column


class Cancelled(RuntimeError):
    """The `progress` function returned False."""


def refusal(message: str) -> InvalidInput:
    """An error that reads like the library's own."""
    return InvalidInput(f"sdkde: {message}")
