"""From a stream of bytes to the documents in it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from urlyard.readers.base import Document, Entries, ReadOptions
from urlyard.readers.declaration import FORMAT_OPTIONS, Format, format_named
from urlyard.readers.digest import Digested
from urlyard.readers.faults import Faults
from urlyard.readers.formats.plain_list import LIST
from urlyard.readers.guess.list_check import checked_list
from urlyard.readers.guess.options import guess_options, is_plain_list
from urlyard.readers.guess.rooted import held_to_their_like
from urlyard.readers.streams.csv_records import ONE_COLUMN
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.streams.unpack import Bytes, Readable, unpack
from urlyard.readers.together import opened_ahead
from urlyard.support.forks import require_polars

_MAX_ARCHIVE_DEPTH = 3
_ZIP = rb"PK(?:\x03\x04|\x05\x06)"
_TAR = rb"(?s).{257}ustar(?:\x0000|  \x00)"


def read_documents(stream: Readable, name: str, options: ReadOptions) -> Iterator[Document]:
    """Each document must be read through before the next is asked for, unless it is held."""
    require_polars()
    if options.format is not None:
        format_named(options.format)
    return _documents(stream, name, options, depth=0)


def _documents(stream: Readable, name: str, options: ReadOptions, depth: int) -> Iterator[Document]:
    unpacked = unpack(stream, name)
    digested = Digested(unpacked.read, options.lengths_by_anchor)
    file = InputFile(Bytes(digested, name), options)
    if unpacked.hole:
        file.warnings.append(
            f"{name} starts with {unpacked.hole:,} NUL bytes, which were passed over. That is "
            "usual for a log after logrotate's copytruncate. Any other file may be damaged."
        )
    document = partial(document_of, file, digested=digested)
    if is_plain_list(file):
        yield document(_read(file, LIST))
    elif known := _format_as_stored(file, digested):
        yield document(_read(file, known))
    elif re.match(_ZIP, file.raw_head):
        from urlyard.readers.guess.signatures import zipped_format
        from urlyard.readers.streams.archive import open_zip, zip_members

        with file.on_disk() as copy:
            archive = open_zip(file, copy)
            if found := zipped_format(archive.namelist(), file):
                yield document(_read(file, found))
            else:
                yield from _members(zip_members(archive, file), file, depth)
    elif re.match(_TAR, file.raw_head):
        from urlyard.readers.streams.archive import tar_members

        yield from _members(tar_members(file), file, depth)
    else:
        from urlyard.readers.guess.signatures import binary_format

        yield document(_read(file, binary_format(file)))


def is_archive(file: InputFile) -> bool:
    return bool(re.match(_ZIP, file.raw_head) or re.match(_TAR, file.raw_head))


def single_document(file: InputFile) -> Document:
    """Of a file that is no archive. It has no digest, so it always counts."""
    from urlyard.readers.guess.signatures import binary_format

    batches = _read(file, LIST if is_plain_list(file) else binary_format(file))
    return document_of(file, batches, None)


def document_of(file: InputFile, batches: Iterator[Entries], digested: Digested | None) -> Document:
    return Document(
        file.name,
        batches,
        digested.hexdigest if digested else lambda: None,
        lambda: _read_as(file),
        lambda: file.headers,
        lambda: _warnings(file),
        lambda: file.options.separator,
        digested,
        lambda: file.url_headers,
        lambda: file.can_be_cut,
        lambda: file.samples_left_out,
        lambda: file.left_last_line,
        always_kept=lambda: file.always_kept,
        is_database_table=lambda: file.is_database_table,
        renamed_fields=lambda: file.renamed_fields,
        held_bytes=file.held_bytes,
    )


def _format_as_stored(file: InputFile, digested: Digested) -> Format | None:
    """Most of what a small, unchanged log costs is the guess, which would be the same again."""
    stored = file.options.stored_logs
    if not (
        stored and file.is_small and (read_as := stored.get((file.name, digested.hexdigest())))
    ):
        return None
    from urlyard.readers.formats.logs import LOGS

    return next((each for each in LOGS if read_as.startswith(f"{each.label},")), None)


def _members(
    members: Iterable[tuple[str, Readable]], file: InputFile, depth: int
) -> Iterator[Document]:
    if depth == _MAX_ARCHIVE_DEPTH:
        raise file.broken(f"archives nest over {_MAX_ARCHIVE_DEPTH} deep", "Unpack it first.")
    faults = Faults()
    opened = (
        (name, document)
        for name, stream in members
        for document in faults.watch(
            _documents(stream, f"{file.name}/{name}", file.options, depth + 1)
        )
    )
    for _, document in opened_ahead(opened):
        # It must not wait again, or its fault would come after these are raised.
        yield replace(document, held_bytes=0)
    faults.raise_any()


def _read(file: InputFile, evident: Format | None) -> Iterator[Entries]:
    """`evident` is the format that the file's first bytes show."""
    typed = file.options
    told = format_named(typed.format) if typed.format else None
    if evident and (not told or told.read is evident.read):
        chosen = evident
    elif evident and evident.binary_noun:
        raise file.broken(f"it is {evident.binary_noun}, not {typed.format}", "Leave out --format.")
    else:
        file.options = guess_options(file)
        chosen = format_named(file.options.format or "list")
    file.format_name = chosen.names[0]
    file.format_label = chosen.label or chosen.names[0]
    file.heeded_options = chosen.options
    file.can_be_cut = chosen.can_be_cut
    has_whole_lines = chosen is LIST or file.options.separator == ONE_COLUMN
    batches = chosen.read(file)
    if has_whole_lines and not (typed.format or typed.wants_hosts):
        batches = checked_list(batches, file.name, has_base=bool(typed.base))
    return held_to_their_like(batches) if typed.base and told is not LIST else batches


def _read_as(file: InputFile) -> str:
    encoding = [file.decoder.label] if file.decoder else []
    return ", ".join([file.format_label, *encoding, *file.choices])


def _warnings(file: InputFile) -> list[str]:
    unused = [
        f"{flag} had no effect on {file.name}, which was read as {file.format_label}."
        for name, flag in FORMAT_OPTIONS.items()
        if getattr(file.options, name) not in (None, (), "") and name not in file.heeded_options
    ]
    return list(
        filter(None, [file.decoder.warning if file.decoder else None, *file.warnings, *unused])
    )
