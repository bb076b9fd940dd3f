import bz2
import gzip
import lzma
import zipfile

import pandas as pd
import pytest

from portfolio import limits
from portfolio.errors import InputError
from portfolio.files import read_prices
from portfolio.files.cells import archives
from portfolio.files.signals import read_signal_table
from tests.support.holdings import read_holdings

TEXT = b"Date,Close\r\n2024-04-01,10\r\n2024-04-02,11\r\n"


def pack(path, content=TEXT, names=("prices.csv",)):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in names:
                archive.writestr(name, content)
    else:
        path.write_bytes({".gz": gzip, ".bz2": bz2, ".xz": lzma}[path.suffix].compress(content))
    return path


@pytest.mark.parametrize("ending", ["csv.gz", "gz", "csv.bz2", "csv.xz", "csv.zip", "zip"])
def test_a_compressed_file_reads_like_the_plain_one(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(archives, "_BLOCK_BYTES", 8)
    monkeypatch.setattr(archives, "_TELLING_BYTES", 20)
    path = pack(tmp_path / f"BRK.B.{ending}", names=["a/prices.csv", "__MACOSX/a/._prices.csv", "README.txt"])
    assert read_prices(path).to_dict("list") == read_prices(tmp_path).to_dict("list") == {"BRK.B": [10, 11]}


def test_any_kind_of_file_may_be_compressed(tmp_path):
    frame = pd.DataFrame({"ticker": ["A"], "shares": [3]})
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    assert read_holdings(pack(tmp_path / "a.zip", (tmp_path / "a.xlsx").read_bytes(), ["a.xlsx"])).shares == {
        "A": 3
    }
    assert read_holdings(pack(tmp_path / "a.parquet.gz", frame.to_parquet())).shares == {"A": 3}


@pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.bz2", "a.csv.xz", "a.zip"])
def test_an_archive_that_is_too_large_or_cut_short_is_refused(tmp_path, monkeypatch, name):
    path = pack(tmp_path / name, TEXT * 1000)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    with pytest.raises(InputError, match=r"unpacked.*the limit"):
        read_prices(path)
    path.write_bytes(pack(path).read_bytes()[:-12])
    with pytest.raises(InputError, match="Check that it is whole"):
        read_prices(path)


def test_a_stream_is_refused_as_soon_as_its_first_part_foretells_too_much(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_TELLING_BYTES", 4 << 20)
    path = tmp_path / "a.csv.gz"
    path.write_bytes(gzip.compress(b"0" * 10_000_000) * 20 + b"never reached" * 1_000_000)
    with pytest.raises(InputError, match="the limit is 4 GB"):
        read_prices(path)


def test_a_zip_of_several_tables_is_refused_and_a_backup_in_a_folder_is_passed_over(tmp_path):
    with pytest.raises(InputError, match=r"'a\.csv', 'b\.csv'\. Unpack it"):
        read_prices(pack(tmp_path / "backup.zip", names=["a.csv", "b.csv"]))
    (tmp_path / "A.csv").write_bytes(TEXT)
    assert list(read_prices(tmp_path)) == ["A"]


def test_a_packed_file_of_one_tickers_signal_is_named_as_a_plain_one(tmp_path):
    pack(tmp_path / "AAA.csv.gz", b"date,signal\n2024-04-01,0.1\n")
    assert read_signal_table(tmp_path).values.to_dict("list") == {"AAA": [0.1]}
