"""Bytes as text."""

import re

import chardet

from glassgap.errors import InputError
from glassgap.tables.formats.hints import Hints

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
#: What spreadsheets write. Each further candidate would make a right guess less likely.
_WINDOWS = (*(f"cp{page}" for page in range(1250, 1257)), "gb18030", "cp932", "cp949", "big5")


def decode(content: bytes, hints: Hints) -> tuple[str, str]:
    """Return the text with plain line ends, and the name of its encoding."""
    candidates = (*_UNICODE, *(hints.known_encodings or _WINDOWS))
    name = (
        hints.encoding
        or chardet.detect(
            content,
            max_bytes=len(content) + 1,
            include_encodings=candidates,
            prefer_superset=False,
            no_match_encoding="utf-8",
        )["encoding"]
    )
    if name is None:
        raise InputError("The file is not text. Give it the extension of its format.")
    try:
        text = content.decode(name).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"The file cannot be read as {name} ({error}). Name its encoding with --encoding, "
            "such as utf-8, cp1252 or gbk."
        ) from None
    if "\r" in text:
        text = re.sub("\r+\n", "\n", text.replace("\r\n", "\n")).replace("\r", "\n")
    return text if text.endswith("\n") else text + "\n", name.lower()
