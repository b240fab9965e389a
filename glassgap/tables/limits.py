"""The largest table that is read."""

from glassgap.errors import InputError

#: Bytes count after decompression.
LIMITS = {"rows": 5_000_000, "columns": 5_000, "cells": 200_000_000, "bytes": 1_000_000_000}


def check_limit(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"The table has more than {LIMITS[what]:,} {what}, which is the limit. "
            "Use a sample of its rows, or fewer columns."
        )


def check_shape(rows: int, columns: int) -> None:
    for what, count in (("rows", rows), ("columns", columns), ("cells", rows * columns)):
        check_limit(what, count)
