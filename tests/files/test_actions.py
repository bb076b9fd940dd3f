from datetime import date, time

import pandas as pd
import pytest

from portfolio.errors import InputError
from portfolio.files import FileFormat, actions_from_frame, read_actions
from portfolio.files.corporate_action import CorporateAction

DAY = date(2024, 3, 15)
HEADER = "ticker,date,action,ratio,cash,into\n"
EVERY_KIND = HEADER + (
    "A,2024-03-15,Stock split,3:2,,\nB,2024-03-15,Spin-off,0.25,,NA\nC,2024-03-15,Name change,,,0700\n"
    "D,2024-03-15,Acquisition,0.5,$12.50,A\nE,2024-03-15,merger,,,\nF,2024-03-15,WRITE_OFF,0,0,N/A\n"
)
EXPECTED = (
    CorporateAction("A", DAY, "split", 1.5),
    CorporateAction("B", DAY, "spin_off", 0.25, into="NA"),
    CorporateAction("C", DAY, "rename", into="0700"),
    CorporateAction("D", DAY, "merger", 0.5, 12.5, "A"),
    CorporateAction("E", DAY, "merger"),
    CorporateAction("F", DAY, "write_off"),
)


@pytest.mark.parametrize(
    "text",
    [
        EVERY_KIND,
        "Corporate actions\n\n" + EVERY_KIND + "\n,,,,,\n# checked\nThese are given without any warranty.",
        EVERY_KIND.replace(",", ";").replace(".", ",").replace("$", "").replace("2024-03-15", "15.03.2024"),
        EVERY_KIND.replace(HEADER, "Symbol,Ex-Date,Type,Ratio,Cash per share,New Symbol\n"),
        EVERY_KIND + EVERY_KIND,
    ],
)
def test_every_kind_is_read_however_it_is_saved(write, text):
    assert read_actions(write(text)) == EXPECTED


@pytest.mark.parametrize(
    ("action", "written", "ratio"),
    [
        *(("split", written, 2) for written in ("2", "2:1", "2-for-1", "2 for 1", "2/1", "2.0 : 1")),
        *(("split", written, 0.1) for written in ("1/10", "1:10", "1-for-10", "0.1")),
        *(("Reverse split", written, 0.1) for written in ("1:10", "10:1", "10", "0.1", "1-for-10")),
        ("Forward split", "1:4", 4),
        ("split", "0.0666667", 0.0666667),
    ],
)
def test_a_ratio_is_new_shares_for_each_old_one(write, action, written, ratio):
    assert read_actions(write(f"ticker,date,action,ratio\nA,2024-03-15,{action},{written}"))[0].ratio == ratio


@pytest.mark.parametrize(
    "written", ["2:01", "02:01:00", "2:01:00 AM", "01:10", "0.084027778", "10-Jan", "1/10/2024", "45301"]
)
def test_a_ratio_that_a_spreadsheet_converted_is_refused(write, written):
    with pytest.raises(InputError, match=r"line 2.*spreadsheet.*2-for-1"):
        read_actions(write(f"{HEADER}A,2024-03-15,split,{written},,"))


@pytest.mark.parametrize("cell", [time(2, 1), date(2024, 1, 10)])
def test_a_workbook_with_a_time_or_date_for_a_ratio_is_refused(tmp_path, cell):
    frame = pd.DataFrame({"ticker": ["A"], "date": [DAY], "action": ["split"], "ratio": [cell]})
    frame.to_excel(tmp_path / "actions.xlsx", index=False)
    with pytest.raises(InputError, match=r"row 2.*spreadsheet"):
        read_actions(tmp_path / "actions.xlsx")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B,2024-03-15,splitt,2,,", "Did you mean 'split'"),
        ("B,2024-03-15,split,,,", "needs a ratio"),
        ("B,2024-03-15,split,1:1,,", "changes nothing"),
        ("B,2024-03-15,split,2:0,,", "above zero"),
        ("B,2024-03-15,split,two,,", "not a ratio"),
        ("B,2024-03-15,merger,,0,", "above zero"),
        ("B,2024-03-15,merger,,#REF!,", "spreadsheet's error"),
        ("B,soon,split,2,,", "not a date"),
        ("B;2024-03-15;split;2", "not a date"),
        (",2024-03-15,split,2,,", "no ticker"),
        ("A,2024-03-15,split,3,,", "other terms on line 2"),
    ],
)
def test_a_faulty_row_is_named_by_its_line(write, row, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        read_actions(write(f"{HEADER}A,2024-03-15,split,2,,\n{row}"))


def test_terms_under_an_unknown_name_are_not_taken_for_no_terms(write):
    with pytest.raises(InputError, match="'Offer' may be the merger's terms"):
        read_actions(write("ticker,date,action,Offer\nA,2024-03-15,merger,54.2"))


def test_two_spin_offs_may_share_a_day_and_pence_become_pounds(write):
    path = write(f"{HEADER}A,01/02/2024,spin-off,1,,B\nA,01/02/2024,spin-off,2,250p,C")
    with pytest.raises(InputError, match="day_first"):
        read_actions(path)
    actions = read_actions(path, FileFormat(day_first=True))
    assert [(action.day.month, action.into, action.cash) for action in actions] == [
        (2, "B", None),
        (2, "C", 2.5),
    ]


def test_a_header_alone_lists_nothing(write):
    assert read_actions(write(HEADER)) == ()
    assert actions_from_frame(pd.DataFrame(columns=["ticker", "date", "action"])) == ()


def test_a_frame_reads_like_a_file():
    frame = pd.DataFrame(map(vars, EXPECTED)).rename(columns={"day": "date", "kind": "action"})
    assert actions_from_frame(frame) == EXPECTED
    assert actions_from_frame(frame.set_index("date")) == EXPECTED
    assert actions_from_frame(frame[4:]) == EXPECTED[4:]
