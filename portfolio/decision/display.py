"""What lets a result show itself. matplotlib is imported only when one does."""

from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Displayable:
    def plot(self) -> "Axes":
        """Draw its chart on a new pyplot figure, and return the axes."""
        return _notebook().plot(self)

    def _repr_html_(self) -> str:
        return _notebook().html(self)


def _notebook() -> ModuleType:
    import portfolio.reports.notebook

    return portfolio.reports.notebook
