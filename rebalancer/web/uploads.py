"""A file that a user sends. Its name never says where on the server to read or write."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from portfolio.errors import InputError, RebalancerError
from portfolio.wording import either

MAX_UPLOAD_BYTES = 5_000_000
_MOST_UNPACKED_BYTES = 20 * MAX_UPLOAD_BYTES
_SUFFIXES = (".csv", ".tsv", ".txt", ".xml", ".xlsx", ".xls", ".ods")
TOO_LARGE = (
    f"An upload may have at most {MAX_UPLOAD_BYTES / 1e6:g} MB. Import a larger file with the command."
)


class Upload(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(max_length=255, description="Such as positions.csv. Its ending says what kind it is.")
    content: Base64Bytes = Field(repr=False)

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        given = PureWindowsPath(self.name)
        if given.suffix.lower() not in _SUFFIXES:
            raise InputError(f"The file's name must end in {either(_SUFFIXES)}.")
        if len(self.content) > MAX_UPLOAD_BYTES or self._unpacked_bytes() > _MOST_UNPACKED_BYTES:
            raise InputError(TOO_LARGE)
        with TemporaryDirectory(prefix="rebalancer-upload-") as folder:
            path = Path(folder, re.sub(r"[^A-Za-z0-9_-]", "_", given.stem)[:100] + given.suffix)
            path.write_bytes(self.content)
            try:
                yield path
            except RebalancerError as error:
                error.args = (str(error).replace(str(path), given.name),)
                raise

    def _unpacked_bytes(self) -> int:
        """A workbook is an archive. The reader says what is wrong with a broken one."""
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(self.content)) as archive:
            return sum(member.file_size for member in archive.infolist())
        return 0
