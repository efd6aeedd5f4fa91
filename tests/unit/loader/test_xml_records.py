"""Streaming of concatenated XML documents."""

from itertools import batched
from pathlib import Path

import pytest

from semlbd.api import InputError
from semlbd.corpus.io.input_file import InputFile
from semlbd.loader.readers.xml_records import parse_records

DOCUMENT = '<?xml version="1.0" encoding="{}"?>\n<!DOCTYPE set SYSTEM "set.dtd">\n<set><item>é</item></set>\n'
UTF_8_DOCUMENT = DOCUMENT.format("UTF-8").encode()


def parse_items(content, chunk_size=1000):
    chunks = map(bytes, batched(content, chunk_size, strict=False))
    return [(item.sourceline, item.text) for item in parse_records(InputFile(Path("x")), chunks, ("item",))]


@pytest.mark.parametrize("chunk_size", [1, 7, 1000])
def test_concatenated_documents_keep_their_encodings_and_line_numbers(chunk_size):
    latin_1_document = DOCUMENT.format("ISO-8859-1").encode("latin-1")
    content = b"\n" + latin_1_document + b"\xef\xbb\xbf" + UTF_8_DOCUMENT.strip() + UTF_8_DOCUMENT
    assert parse_items(content, chunk_size) == [(4, "é"), (7, "é"), (9, "é")]


@pytest.mark.parametrize("second_document", [UTF_8_DOCUMENT[:-7], UTF_8_DOCUMENT.strip() + b'{"error": 429}'])
def test_damaged_document_between_others_raises_input_error(second_document):
    with pytest.raises(InputError, match="x, line 6: the XML is damaged or unfinished"):
        parse_items(UTF_8_DOCUMENT + second_document + UTF_8_DOCUMENT)
