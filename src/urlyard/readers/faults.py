"""Naming every file that stops a load, so that one run shows all that must be mended."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from urlyard.errors import InputError
from urlyard.readers.base import Document, Entries

_BATCHES_TRIED = 3
_NEXT_FILE = "\n  "


class Faults:
    """After one file fails, the others are only tried: their start shows most doubts."""

    def __init__(self) -> None:
        self._errors: list[InputError] = []

    def watch(self, documents: Iterable[Document]) -> Iterator[Document]:
        """One file's documents, until any file has failed. Call `raise_any` after the last."""
        try:
            for document in documents:
                batches = self._until_fault(document)
                if self._errors:
                    list(islice(batches, _BATCHES_TRIED))
                else:
                    yield replace(document, batches=batches)
        except InputError as error:
            self._errors.append(error)

    def add(self, error: InputError) -> None:
        """Of a file that was read elsewhere."""
        self._errors.append(error)

    def raise_any(self) -> None:
        messages = list(dict.fromkeys(line for each in self._errors for line in _lines(each)))
        if len(messages) > 1:
            heading = f"{len(messages):,} files cannot be loaded as they are:"
            raise InputError(_NEXT_FILE.join([heading, *messages]))
        if messages:
            raise self._errors[0]

    def _until_fault(self, document: Document) -> Iterator[Entries]:
        try:
            yield from document.batches
        except InputError as error:
            self._errors.append(error)
            if document.digested:  # The rest may be vast, and its digest is of no use now.
                document.digested.has_ended = True


def _lines(error: InputError) -> list[str]:
    """An archive's error may itself list several files."""
    first, *others = str(error).split(_NEXT_FILE)
    return others or [first]
