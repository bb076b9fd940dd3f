"""Every estimator by name. A function's keyword-only parameters are its options."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import create_model

from portfolio.covariance import adaptive, adaptive_peers, graph, hierarchical, sample, shrinkage, spectral
from portfolio.covariance.factors.estimator import factor
from portfolio.covariance.model import Estimate
from portfolio.registry import Registry
from portfolio.units import Matrix
from portfolio.validation import Settings

DEFAULT_ESTIMATOR = "adaptive_peers"
DEFAULT_WINDOW = 1000


@dataclass(frozen=True)
class Entry:
    """`graph` takes the same arguments as `function`, and gives the adjacency matrix behind it.

    reads_market: the index, where there is one, changes its matrix.
    in_factor_form: it takes time and memory in proportion to the assets, and so must all that goes with it.
    """

    function: Callable[..., Estimate]
    graph: Callable[..., Matrix] | None = None
    reads_market: bool = False
    in_factor_form: bool = False

    @property
    def summary(self) -> str:
        return (self.function.__doc__ or "").partition("\n")[0]

    @cached_property
    def options(self) -> type[Settings]:
        fields: dict[str, Any] = {
            name: (parameter.annotation, parameter.default)
            for name, parameter in inspect.signature(self.function).parameters.items()
            if parameter.kind is parameter.KEYWORD_ONLY
        }
        return create_model("Options", __base__=Settings, **fields)


ESTIMATORS = Registry(
    "estimator",
    "rebalancer.estimators",
    {
        "adaptive_peers": Entry(adaptive_peers.adaptive_peers),
        "adaptive": Entry(adaptive.adaptive),
        "factor": Entry(factor, in_factor_form=True),
        "sample": Entry(sample.sample),
        "ewma": Entry(sample.ewma),
        "ledoit_wolf": Entry(shrinkage.ledoit_wolf),
        "qis": Entry(spectral.qis),
        "single_index": Entry(spectral.single_index, reads_market=True),
        "rmt_zero": Entry(spectral.rmt_zero),
        "rmt_mean": Entry(spectral.rmt_mean),
        "upgma": Entry(hierarchical.upgma),
        "wpgma": Entry(hierarchical.wpgma),
        "hausdorff": Entry(hierarchical.hausdorff),
        "shrink_single_index": Entry(shrinkage.shrink_single_index, reads_market=True),
        "shrink_common_covariance": Entry(shrinkage.shrink_common_covariance),
        "shrink_constant_correlation": Entry(shrinkage.shrink_constant_correlation),
        "network": Entry(graph.network, graph.correlation_graph),
        "signature": Entry(graph.signature, graph.signature_graph),
    },
)
