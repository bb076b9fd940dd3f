"""Every source by name. A class's fields are its keys in `[prices]`."""

from portfolio.market.sources.files import Files
from portfolio.market.sources.simulation import Simulation
from portfolio.market.sources.source import Source
from portfolio.market.sources.yahoo import Yahoo
from portfolio.registry import BriefChoice, Registry

DEFAULT_SOURCE = "yahoo"
SOURCES: Registry[type[Source]] = Registry(
    "price source", "rebalancer.sources", {"yahoo": Yahoo, "files": Files, "simulated": Simulation}
)


class SourceChoice(BriefChoice):
    registry = SOURCES
