"""Where prices come from."""

from portfolio.market.sources.feed import Feed
from portfolio.market.sources.registry import SOURCES, SourceChoice
from portfolio.market.sources.source import Fetched, Source

__all__ = ["SOURCES", "Feed", "Fetched", "Source", "SourceChoice"]
