"""Two searches over yes-or-no choices that share a budget, such as which positions to round up."""

import numpy as np

from portfolio.units import Mask, Matrix, Vector

# These bound the work. Up to a few hundred positions they are seldom reached, and `fill_knapsack` is exact.
_MOST_ITEMS = 80
_MOST_STATES = 1000


def fill_knapsack(gains: Vector, costs: Vector, budget: float) -> Mask:
    """The items of the greatest total gain whose costs fit the budget. Costs are positive.

    Taking items by their gain per cost is nearly right. To depart from that order on an item loses the
    difference between its gain and the going rate, so only a few departures can pay, and all are tried.
    """
    order = np.argsort(-gains / costs, kind="stable")
    spent = costs[order].cumsum()
    count = int(spent.searchsorted(budget, "right"))
    taken = np.zeros(len(gains), dtype=bool)
    taken[order[:count]] = True
    if count == len(gains):
        return taken
    rate, left = gains[order[count]] / costs[order[count]], budget - (spent[count - 1] if count else 0.0)
    regrets, changes = np.abs(gains - rate * costs), np.where(taken, costs, -costs)
    # A state is a set of departures: what they lose, and the budget that they leave.
    losses, lefts, least_loss, best = np.zeros(1), np.array([left]), rate * left, (0, 0)
    trail = []
    items = np.flatnonzero((regrets < least_loss) & (costs > left * 1e-4))
    for item in items[np.argsort(regrets[items], kind="stable")][:_MOST_ITEMS].tolist():
        parents = (losses < least_loss - regrets[item] - 1e-9).nonzero()[0]
        if not len(parents):
            break
        if len(parents) > _MOST_STATES // 4:
            parents = parents[_undominated(losses[parents] + rate * lefts[parents], lefts[parents], rate)]
        trail.append((item, len(losses), parents))
        new_losses, new_lefts = losses[parents] + regrets[item], lefts[parents] + changes[item]
        totals = np.where(new_lefts >= 0, new_losses + rate * new_lefts, np.inf)
        if totals[at := int(totals.argmin())] < least_loss - 1e-9:
            least_loss, best = totals[at], (len(trail), len(losses) + at)
        losses, lefts = np.concatenate([losses, new_losses]), np.concatenate([lefts, new_lefts])
    depth, state = best
    for item, first, parents in reversed(trail[:depth]):
        if state >= first:
            taken[item], state = not taken[item], int(parents[state - first])
    return taken


def _undominated(totals: Vector, lefts: Vector, rate: float) -> np.ndarray:
    """The states that no other beats on both gain and budget left; of too many, the most promising."""
    order = np.argsort(-lefts)
    ranked = totals[order]
    kept = order[ranked < np.minimum.accumulate(np.concatenate([[np.inf], ranked[:-1]]))]
    return kept[np.argsort(totals[kept] - rate * lefts[kept])[:_MOST_STATES]]


def lower_variance(slopes: Vector, steps: Vector, covariance: Matrix, costs: Vector, budget: float) -> Mask:
    """The steps to take so that e'Σe falls until no step, or pair of steps, that fits the budget lowers it.

    slopes: Σe at the start. steps: what each adds to its own entry of e. costs: may be negative.
    """
    products = 2 * covariance * steps * steps[:, None]
    changes = 2 * slopes * steps + products.diagonal() / 2
    noise = 1e-9 * products.diagonal().min()
    costs, taken = costs.copy(), np.zeros(len(steps), dtype=bool)
    # A step that is taken becomes the step back.
    for _ in range(4 * len(steps)):
        singles = np.where(costs <= budget, changes, np.inf)
        move: tuple[int, ...] = (int(singles.argmin()),)
        if not singles[move[0]] < -noise:
            pairs = products + changes
            pairs += changes[:, None]
            pairs *= costs <= (budget - costs)[:, None]
            pairs.flat[:: len(steps) + 1] = 0
            move = divmod(int(pairs.argmin()), len(steps))
            if not pairs[move] < -noise:
                break
        for at in move:
            own = changes[at]
            changes += products[at]
            products[at] *= -1
            products[:, at] *= -1
            budget -= costs[at]
            changes[at], costs[at], taken[at] = -own, -costs[at], not taken[at]
    return taken
