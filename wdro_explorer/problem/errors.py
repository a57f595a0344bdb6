"""The package's exceptions."""


class InputError(ValueError):
    """A bad argument. `argument` names it, so an interface can point at the right control."""

    def __init__(self, argument: str, complaint: str) -> None:
        super().__init__(argument, complaint)
        self.argument = argument
        self.complaint = complaint

    def __str__(self) -> str:
        return f"{self.argument} {self.complaint}"


class CertificationError(RuntimeError):
    """An answer could not be proved right, so it is withheld."""


class Cancelled(Exception):
    """Raise this from a progress callback to stop the work."""
