"""What history proves about a cited name, and the two steps in which that is found out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from notedesk.core.curate.references.citations import Citation
from notedesk.core.curate.references.projects import CitingPage


class Loss(NamedTuple):
    page: CitingPage
    citation: Citation
    lost: str  # the name; of a path, from the repository's top
    commit: str
    defined_in: str = ""  # the file that had the task or the identifier
    moved_to: str | None = None
    was_renamed: bool = False  # even if the new name is none to offer
    is_exact: bool = False  # a whole path, which can hardly mean anything else
    is_refilled: bool = False  # a folder that is filled and emptied, and so comes and goes in git


class Witness(ABC):
    """Knows one kind of name in one repository."""

    subject: str  # that kind, for a notice

    @abstractmethod
    def suspect(self, page: CitingPage, citation: Citation) -> Loss | None:
        """Asked of every citation, so it is a look-up."""

    @abstractmethod
    def confirmed(self, suspects: list[Loss]) -> Iterator[Loss]:
        """Those that are really gone. Git is asked about them all at once."""

    def is_unaccounted_for(self, page: CitingPage, citation: Citation) -> bool:
        """Whether it is missing in a way that only more history could explain."""
        return False
