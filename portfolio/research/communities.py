"""Louvain's communities on a matrix, since networkx is slow and large on dense graphs."""

import random

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from portfolio.units import Matrix

Labels = NDArray[np.intp]
_SEED = 0
_LEAST_GAIN = 1e-7
_ROUNDING = 1e-13


def find_communities(adjacency: Matrix) -> Labels:
    """Each node's community, numbered from 0 by size. Nodes are visited in the order of networkx's seed 0."""
    shuffler, labels, quality = random.Random(_SEED), np.arange(len(adjacency)), -np.inf
    while adjacency.any():
        moved = _move_nodes(adjacency, shuffler)
        labels, adjacency = moved[labels], mixing(adjacency, moved)
        earlier, quality = quality, modularity(adjacency)
        if quality - earlier <= _LEAST_GAIN:
            break
    _, first_members, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first_members, -sizes)))[labels]


def mixing(adjacency: Matrix, labels: Labels) -> Matrix:
    """The weight between each two labels."""
    members = coo_array((np.ones(len(labels)), (labels, np.arange(len(labels))))).tocsr()
    return members @ (members @ adjacency).T


def modularity(mixed: Matrix) -> float:
    """The share of the weight that lies within labels, less what chance would give."""
    shares = mixed / mixed.sum()
    return float(np.trace(shares) - np.sum(shares.sum(axis=1) ** 2))


def _move_nodes(adjacency: Matrix, shuffler: random.Random) -> Labels:
    """Move each node to the neighbouring community that gains most modularity, until none gains."""
    order, labels = list(range(len(adjacency))), np.arange(len(adjacency))
    shuffler.shuffle(order)
    strengths = adjacency.sum(axis=1)
    totals, whole, settled = strengths.copy(), strengths.sum(), False
    while not settled:
        settled = True
        for node in order:
            own, strength = labels[node], strengths[node]
            links = np.bincount(labels, adjacency[node], len(labels))
            links[own] -= adjacency[node, node]
            totals[own] -= strength
            gains = links - totals * (strength / whole)
            best = np.where(links > 0, gains, -np.inf).argmax()
            if links[best] > 0 and gains[best] - gains[own] > _ROUNDING * strength:
                labels[node], settled = best, False
            totals[labels[node]] += strength
    return np.unique(labels, return_inverse=True)[1]
