"""The failures that users can act on. Each prints as one line."""


class BiocurateError(Exception):
    """Base of every expected failure."""


class UsageError(BiocurateError, ValueError):
    """Options that are out of range or do not go together."""


class DataError(BiocurateError, ValueError):
    """Input that cannot be used: the message says what was found and what to do."""

    def __init__(self, problem: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(problem, file, line)
        self.problem = problem
        self.file = file
        self.line = line

    def __str__(self) -> str:
        if self.file is None:
            return self.problem
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.problem}"


class ServiceError(BiocurateError):
    """A remote service failed, or sent something other than what it promised."""
