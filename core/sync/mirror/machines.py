"""What each machine tells the others of itself. Every commit carries the whole table on.

A machine whose text conflicts with the remote's *offers* that text. Any machine may settle the
conflict, and then *answers* the offer: the note now descends from that text, so it is the base from
which the offering machine goes on.
"""

from collections.abc import Iterator
from typing import NamedTuple

from notedesk.core.text.merge.difference import Version, are_alike


class Offer(NamedTuple):
    base: Version | None
    text: Version | None  # None where the machine deleted the note
    against: Version | None  # the remote's side
    modified: int  # seconds

    @property
    def path(self) -> str:
        """Where the other machines have the note, or would."""
        return next(side.path for side in (self.against, self.text, self.base) if side)


class OfferAnswer(NamedTuple):
    base: Version | None
    text: Version | None

    def is_about(self, other: "Offer | OfferAnswer") -> bool:
        if self.base or other.base:
            return self.base == other.base
        return bool(self.text and other.text and self.text.path == other.text.path)


class Machine(NamedTuple):
    name: str
    synced: int  # seconds; when it last wrote this row
    waiting: list[tuple[str, str]]  # each path, if the others may know it, and its hold
    offers: list[Offer]
    answers: list[OfferAnswer]  # that others gave, and it has not yet seen

    def awaits(self, answer: OfferAnswer) -> bool:
        is_open = any(answer.is_about(offer) for offer, _ in self.open_offers())
        return is_open and answer not in self.answers

    def answered(self, answer: OfferAnswer) -> "Machine":
        others = [earlier for earlier in self.answers if not earlier.is_about(answer)]
        return self._replace(answers=[*others, answer]) if self.awaits(answer) else self

    def open_offers(self) -> Iterator[tuple[Offer, Version | None]]:
        """Each with the base to merge it from, which is an earlier text of it if that was answered."""
        for offer in self.offers:
            answer = next((each for each in self.answers if each.is_about(offer)), None)
            if answer is None:
                yield offer, offer.base
            elif not are_alike(answer.text, offer.text):
                yield offer, answer.text
