"""Finding and reading the TOML file, without the cost of importing what validates it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from portfolio.errors import Advice, InputError, Remedy

CONFIG_VARIABLE = "REBALANCER_CONFIG"
DEFAULT_CONFIG = Path("rebalancer.toml")
_MAX_BYTES = 5_000_000


def find_config(path: Path | None) -> Path:
    return (path or DEFAULT_CONFIG).expanduser().absolute()


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} is over {_MAX_BYTES // 10**6} MB, the limit for a configuration.")
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except FileNotFoundError:
        raise InputError(f"There is no {path}.", advice=Advice(Remedy.WRITE_CONFIGURATION)) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read the configuration {path}: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} cannot be read as TOML: {error}. {_likely_cause(text, error)}") from None


def _likely_cause(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The line itself is not quoted, since it may hold a password."""
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1].partition("#")[0] if number else ""
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return 'It has curly quotes, as a word processor writes them. Use straight ones: ".'
    if line.count("{") > line.count("}"):
        return (
            "A table in braces must close on the same line. To use several lines, give it a heading such "
            "as [portfolios.NAME.weights], with one entry a line below."
        )
    return "Text goes in quotes, paths take forward slashes, and 5% is written as 0.05."


def own_database(path: Path | None) -> Path | None:
    """The SQLite file that the configuration names, if any. Reading the database needs no configuration."""
    found = find_config(path)
    if path is None and not found.exists():
        return None
    sqlite = read_toml(found).get("sqlite")
    return None if sqlite is None else found.parent / Path(str(sqlite)).expanduser()
