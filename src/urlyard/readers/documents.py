"""From a stream of bytes to the documents in it."""

import codecs
from collections.abc import Iterator
from functools import partial

from urlyard.errors import InputError
from urlyard.readers.base import Document, ReadOptions
from urlyard.readers.lines import read_lines
from urlyard.readers.unpack import Bytes, Digested, Readable, unpack

_HEAD_BYTES = 8192


def read_documents(stream: Readable, name: str, options: ReadOptions) -> Iterator[Document]:
    digested = Digested(unpack(stream, name))
    data = Bytes(digested, name)
    head = data.peek(_HEAD_BYTES)
    if (
        head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        or head.count(0) > 2 + len(head) // 500
    ):
        raise InputError(f"{name} is not UTF-8 text. Give a list with one URL a line.")
    blocks = iter(partial(data.read, options.block_bytes), b"")
    yield Document(name, read_lines(blocks), digested.hexdigest, lambda: "list, UTF-8")
