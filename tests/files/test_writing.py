import io

import pandas as pd

from portfolio.files import write_csv


def written(frame):
    buffer = io.StringIO()
    write_csv(frame, buffer)
    return buffer.getvalue().splitlines()


def test_formulas_stay_text_and_negative_numbers_stay_numbers():
    frame = pd.DataFrame({"=A": ["@B", "-1+2", " +C", "-3.5"], "shares": [-1, 2, 3, 4]})
    assert written(frame) == ["'=A,shares", "'@B,-1", "'-1+2,2", "' +C,3", "-3.5,4"]
    assert frame.iloc[0, 0] == "@B"


def test_a_labelled_index_is_written_and_guarded():
    frame = pd.DataFrame({"weight": [-0.5]}, pd.Index(["=A"], name="ticker"))
    assert written(frame) == ["ticker,weight", "'=A,-0.5"]
