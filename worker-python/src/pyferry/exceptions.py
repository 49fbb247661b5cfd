"""What a function can catch from Java."""


class JavaException(Exception):
    """A callback threw. If the function lets this pass, its caller gets the original as the cause."""

    def __init__(self, java_type: str, message: str, number: int = 0) -> None:
        super().__init__(java_type, message, number)
        self.java_type = java_type
        """The name of the exception's class, such as ``java.lang.IllegalStateException``."""
        self.message = message
        self._number = number

    def __str__(self) -> str:
        return f"{self.java_type}: {self.message}" if self.message else self.java_type


JavaException.__module__ = "pyferry"
