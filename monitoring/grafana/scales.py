"""How a number is shown: its unit, and where it changes colour. Red matches the alert rules."""

from dataclasses import dataclass, field
from typing import Any

from grafana_foundation_sdk.builders.dashboard import ThresholdsConfig
from grafana_foundation_sdk.models.dashboard import (
    DynamicConfigValue,
    Threshold,
    ThresholdsMode,
    ValueMap,
    ValueMappingResult,
)


@dataclass(frozen=True)
class Scale:
    """`colours` gives the colour from each value up, and `words` the text for particular values."""

    unit: str
    decimals: int = 1
    base_colour: str = "text"
    colours: dict[float, str] = field(default_factory=dict)
    words: dict[int, str] = field(default_factory=dict)

    def thresholds(self) -> ThresholdsConfig:
        steps = [Threshold(value, colour) for value, colour in self.colours.items()]
        return (
            ThresholdsConfig()
            .mode(ThresholdsMode.ABSOLUTE)
            .steps([Threshold(None, self.base_colour), *steps])
        )

    def mappings(self) -> list[Any]:
        options = {str(value): ValueMappingResult(text=text) for value, text in self.words.items()}
        return [ValueMap(options)] if options else []

    def column_properties(self) -> list[DynamicConfigValue]:
        properties = {
            "unit": self.unit,
            "decimals": self.decimals,
            "thresholds": self.thresholds().build(),
            "mappings": self.mappings(),
            "custom.cellOptions": {"type": "color-text"},
        }
        return [DynamicConfigValue(key, value) for key, value in properties.items()]


PERCENT = Scale("percentunit")
FINE_PERCENT = Scale("percentunit", 2)
NUMBER = Scale("none", 2)
COUNT = Scale("none", 0)
SECONDS = Scale("s")
AGE = Scale("dtdurations", 0)
UP = Scale("none", 0, "red", {1: "green"}, {0: "Down", 1: "Up"})
FAULTS = Scale("none", 0, "green", {1: "red"})
WARNINGS = Scale("none", 0, "green", {1: "orange"})
HEALTH = Scale("none", 0, "green", {1: "orange", 2: "red"}, {0: "Healthy", 1: "Warning", 2: "Critical"})
DRAWDOWN = Scale("percentunit", 1, "green", {0.1: "orange", 0.2: "red"})
FORECAST_ERROR = Scale("percentunit", 0, "green", {0.5: "orange", 1: "red"})
# Any excess is worth a look; each limit's alert has a tolerance of its own.
EXCESS = Scale("percentunit", 1, "green", {0.001: "orange"})
