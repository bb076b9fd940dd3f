"""The promise that every attribution makes."""

import pytest


def assert_whole(found, total_return):
    """With no line for a remainder, which would make any parts add up."""
    assert found.total_return == pytest.approx(total_return, abs=1e-10)
    assert {"ticker", "side", "factor", "currency"} <= found.by.keys()
    for by in found.by:
        assert "other" not in found.contributions(by), found.notes
        assert found.contributions(by).sum() == pytest.approx(total_return, abs=1e-10)
    for by in found.active.by if found.active else ():
        active = total_return - found.active.benchmark_return
        assert found.effects(by)["total"].sum() == pytest.approx(active, abs=1e-10)
