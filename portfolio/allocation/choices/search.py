"""Branch and bound over either-or choices, for any objective, within a count of solves."""

import heapq
import math
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from portfolio.allocation.choices.rules import Choices, Rules
from portfolio.allocation.limits import Limits
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.units import Vector

# Losses this close, as a share of their size, count as equal.
NEAR_ENOUGH = 1e-5
_SPLITS_BETWEEN_DIVES = 8
# How much longer it may search while it has found nothing.
_PERSISTENCE = 3
# Among more positions than this, each solve is slow and one choice hardly matters, so it stops sooner.
_MANY_POSITIONS = 500

Optimum = Callable[[Limits, Vector | None], Vector]


class Node(NamedTuple):
    """The best weights after some choices. No further choice can lower their loss."""

    loss: float
    made: Choices
    weights: Vector


class BranchAndBound:
    """`optimum` takes convex limits and weights to start from. A count, not a clock, ends the search."""

    def __init__(self, rules: Rules, optimum: Optimum, loss: Callable[[Vector], float], solves: int) -> None:
        self._rules, self._optimum, self._loss, self._solves = rules, optimum, loss, solves
        self._solved = 0
        self._open: list[tuple[float, int, Node]] = []
        self._order = count()
        self.best: Node | None = None

    def bound(self, start: Vector | None) -> None:
        """Solves with no choice made, which is all that `gap` needs."""
        self._keep_open(self.visit(self._rules.none_made, start))

    def run(self, start: Vector | None) -> None:
        self.bound(start)
        positions = np.count_nonzero(self._open[0][-1].weights) if self._open else 0
        effort = (_MANY_POSITIONS / max(positions, _MANY_POSITIONS)) ** 2
        for splits in count():
            most = self._solves * (effort if self.best else _PERSISTENCE)
            if not self._open or not self._promising(self._open[0][-1]) or self._solved >= most:
                return
            node = heapq.heappop(self._open)[-1]
            if splits % _SPLITS_BETWEEN_DIVES == 0:
                self._dive(node)
            for child in self._split(node):
                self._keep_open(child)

    @property
    def gap(self) -> float:
        """The most by which the best loss may exceed the least, as a share of it."""
        assert self.best is not None
        if not self._open or not self._promising(self._open[0][-1]):
            return 0.0
        return (self.best.loss - self._open[0][-1].loss) / abs(self.best.loss or math.inf)

    def visit(self, made: Choices, start: Vector | None) -> Node | None:
        """None unless there is more to choose there, and it could beat the best."""
        if np.count_nonzero(made.lower > made.upper):
            return None
        self._solved += 1
        try:
            weights = self._optimum(self._rules.convex_limits(made), start)
        except NoFeasibleWeightsError:
            return None
        node = Node(self._loss(weights), made, weights)
        if not self._promising(node):
            return None
        if self._rules.broken_by(weights):
            return node
        self.best = node
        return None

    def visit_like(self, weights: Vector) -> None:
        """With every choice as in `weights`, which meet the rules."""
        made = self._rules.none_made
        for rule in self._rules.all:
            made = rule.like(made, weights)
        self.visit(made, weights)

    def _dive(self, node: Node | None) -> None:
        """Reaches a portfolio quickly, so that the rest of the search has something to beat."""
        while node is not None and self._solved < self._solves * (_PERSISTENCE + 1):
            rule, best = self._rules.broken_by(node.weights), self.best
            assert rule is not None
            leap = self.visit(rule.likely(node.made, node.weights), node.weights)
            if leap is None and best is None and self.best is None:
                leap = min(filter(None, self._split(node)), key=_rank, default=None)
            node = leap

    def _split(self, node: Node) -> list[Node | None]:
        rule = self._rules.broken_by(node.weights)
        assert rule is not None
        return [self.visit(made, node.weights) for made in rule.either_or(node.made, node.weights)]

    def _keep_open(self, node: Node | None) -> None:
        if node is not None:
            heapq.heappush(self._open, (_rank(node), next(self._order), node))

    def _promising(self, node: Node) -> bool:
        return self.best is None or node.loss < self.best.loss - NEAR_ENOUGH * abs(self.best.loss)


def _rank(node: Node) -> float:
    """Rounding must not break a tie."""
    return float(f"{node.loss:.9g}")
