"""The one file inside a compressed file."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any

from portfolio import limits
from portfolio.errors import InputError
from portfolio.wording import in_quotes

_STREAMS: dict[str, Callable[[Any], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ARCHIVES = (".zip", *_STREAMS)
NOT_DATA = re.compile(r"(?i)[._]|~\$|(readme|licen[cs]e|manifest)\.")
_BLOCK_BYTES = 4 << 20
_TELLING_BYTES = 256 << 20
_FORETELLING_MARGIN = 1.1


def unpacked_name(path: PurePath) -> PurePath:
    """AAPL.csv for AAPL.csv.gz, and for AAPL.csv."""
    return path.with_suffix("") if path.suffix.lower() in ARCHIVES else path


def unpack(path: Path) -> tuple[str, bytes]:
    """The suffix of the file inside, and its content."""
    if path.suffix.lower() != ".zip":
        return unpacked_name(path).suffix.lower(), _read_stream(path)
    with zipfile.ZipFile(path) as archive:
        check_unpacked_size(archive, str(path))
        names = [
            n for n in archive.namelist() if not n.endswith("/") and not NOT_DATA.match(PurePath(n).name)
        ]
        if not names:
            raise InputError(f"{path} holds no table. Export it again.")
        if len(names) > 1:
            raise InputError(
                f"{path} holds the files {in_quotes(names)}. Unpack it, and give one or the folder."
            )
        try:
            return PurePath(names[0]).suffix.lower(), archive.read(names[0])
        except RuntimeError as error:  # A password, or a method that Python lacks.
            raise InputError(f"{path} cannot be unpacked ({error!s:.200}). Unpack it first.") from None


def check_unpacked_size(archive: zipfile.ZipFile, source: str) -> None:
    limits.check_size(sum(member.file_size for member in archive.infolist()), f"{source}, unpacked,")


def _read_stream(path: Path) -> bytes:
    """A stream does not state its size. Its first part foretells it, so a huge one is refused early."""
    source, packed_bytes = f"{path}, unpacked,", path.stat().st_size
    with path.open("rb", buffering=0) as packed, _STREAMS[path.suffix.lower()](packed) as stream:
        content = io.BytesIO()
        while content.write(stream.read(_BLOCK_BYTES)):
            limits.check_size(content.tell(), source, is_exact=False)
            if content.tell() >= _TELLING_BYTES:
                foretold = content.tell() * packed_bytes / packed.tell()
                limits.check_size(int(foretold / _FORETELLING_MARGIN), source, is_exact=False)
        return content.getvalue()
