"""What the plan of every kind of step has in common."""

from typing import ClassVar


class Operation:
    """A few lines of C. A subclass has the values that its template reads."""

    template: ClassVar[str]  # in templates/steps
    title: ClassVar[str]  # for the comment above those lines

    @property
    def steps(self) -> int:
        """How many of the chain's steps it does."""
        return 1
