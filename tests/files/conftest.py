import pytest


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="ACME.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write_file
