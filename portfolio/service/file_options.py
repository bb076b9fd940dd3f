"""The format keys that come with a request, for the one file that it names."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from portfolio.errors import Advice, InputError, Remedy
from portfolio.files import FileFormat


@contextmanager
def reading_with(options: Mapping[str, Any] | None) -> Iterator[FileFormat]:
    """An error that asks for a key also says where to give it, since the configuration is the wrong place."""
    file_format = FileFormat.parse(options or {})
    try:
        yield file_format
    except InputError as error:
        if asked := re.search(rf"\b[Ss]et ({'|'.join(FileFormat.model_fields)})\b", str(error)):
            error.advice = error.advice or Advice(Remedy.GIVE_FILE_OPTION, asked[1])
        raise
