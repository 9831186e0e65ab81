"""A triage model's file: a zip of NumPy arrays and one JSON header. Opening it runs no code."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from biocurate.errors import DataError
from biocurate.files import PathLike, replace_whole

FORMAT, VERSION = "biocurate triage model", 1
MAX_BYTES = 4 * 2**30
NOT_A_MODEL = "not a triage model, or a damaged one; make one with: biocurate triage learn"

Arrays = Mapping[str, NDArray[Any]]


def write_triage_model(header: Mapping[str, Any], arrays: Arrays, path: PathLike) -> None:
    text = json.dumps({"format": FORMAT, "version": VERSION, **header}).encode()
    with replace_whole(path) as draft, draft.open("wb") as stream:
        np.savez_compressed(stream, allow_pickle=False, header=np.frombuffer(text, np.uint8), **arrays)


def read_triage_model(path: PathLike) -> tuple[dict[str, Any], Arrays]:
    try:
        with ZipFile(Path(path)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES:
            raise DataError(f"the model is over the limit of {MAX_BYTES >> 30} GB", str(path))
        with np.load(path, allow_pickle=False) as stored:
            header = json.loads(stored["header"].tobytes())
            if header["format"] != FORMAT:
                raise DataError(NOT_A_MODEL, str(path))
            if header["version"] > VERSION:
                raise DataError(
                    "the model is from a newer version of biocurate; upgrade to use it", str(path)
                )
            return header, dict(stored)
    except DataError:
        raise
    except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, MemoryError):
        raise DataError(NOT_A_MODEL, str(path)) from None
