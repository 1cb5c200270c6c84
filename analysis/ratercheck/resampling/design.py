"""What is resampled, and the weights of each block of resamples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from ratercheck.base.arrays import Counts, Floats, Ints
from ratercheck.base.compiling import kernel
from ratercheck.resampling.small_counts import PSEUDO_ITEMS, pseudo_weights
from ratercheck.statistics.weights import Weights

CLUSTER_STREAM, RATER_STREAM, PSEUDO_STREAM, STRETCH_STREAM = range(4)
STRETCH = 2**15  # clusters whose counts stay in the cache


@kernel
def tally(state: NDArray[np.uint64], counts: Counts, edges: Ints, draws: Ints) -> None:
    """Count draws[row, s] draws among the clusters from edges[s] to edges[s + 1] into each row.

    A draw is 32 random bits, multiplied and shifted. The bits are NumPy's SFC64 stream from
    `state`, stepped here because a call costs more.
    """
    a, b, c, counter = state[0], state[1], state[2], state[3]
    u = np.uint64
    for row in range(len(counts)):
        for s in range(len(edges) - 1):
            target, n = counts[row, edges[s] : edges[s + 1]], draws[row, s]
            target[:] = 0  # which also brings the stretch into the cache
            for draw in range(0, n, 2):
                bits = a + b + counter
                a, b, c = b ^ (b >> u(11)), c + (c << u(3)), ((c << u(24)) | (c >> u(40))) + bits
                counter += u(1)
                target[((bits & u(0xFFFFFFFF)) * u(len(target))) >> u(32)] += np.uint8(1)
                if draw + 1 < n:
                    target[((bits >> u(32)) * u(len(target))) >> u(32)] += np.uint8(1)


@dataclass(frozen=True)
class Design:
    """Items and their clusters. Without clusters each item is its own; several are crossed."""

    n_items: int
    clusters: tuple[Ints, ...] = ()  # each numbers its clusters from 0, with none unused
    resamples: int = 10_000
    seed: int = 0
    confidence: float = 0.95

    @cached_property
    def _units(self) -> tuple[Ints, tuple[Ints, ...]]:
        """Each item's unit, and for each crossing each unit's cluster."""
        if len(self.clusters) > 1:
            crossings, unit = np.unique(np.stack(self.clusters), axis=1, return_inverse=True)
            return unit.ravel(), tuple(crossings)
        unit = self.clusters[0] if self.clusters else np.arange(self.n_items)
        return unit, (np.arange(unit.max(initial=-1) + 1),)

    @property
    def n_units(self) -> int:
        return len(self._units[1][0]) if self.resamples else 1

    @property
    def items_per_unit(self) -> float:
        return self.n_items / self.n_units

    def units_of(self, item: Ints) -> Ints:
        if not self.resamples:  # nothing is drawn, so all items can be added up at once
            return np.zeros(len(item), np.intp)
        return self._units[0][item] if self.clusters else item

    def count_clusters(self, item: Ints) -> tuple[int, ...]:
        """How many clusters of each kind these distinct items lie in."""
        counts = [int(np.count_nonzero(np.bincount(cluster[item]))) for cluster in self.clusters]
        return tuple(counts or [len(item)])

    @property
    def block_size(self) -> int:
        """Depends on the data alone, so that the number of workers changes no draw."""
        return 32 * min(max(2**15 // max(self.n_units, 1), 1), 32)

    @property
    def n_blocks(self) -> int:
        return -(-self.resamples // self.block_size)

    def generator(self, *stream: int) -> np.random.Generator:
        return np.random.Generator(np.random.SFC64([self.seed, *stream]))

    def _empty(self, size: int, n_sources: int) -> Counts:
        """A byte holds any count: the chance that a unit is drawn 256 times is under 1e-500."""
        kind = np.float32 if n_sources else np.uint8
        return np.empty((size, self.n_units + PSEUDO_ITEMS * n_sources), kind)

    def observed(self, n_sources: int) -> Weights:
        counts = self._empty(1, n_sources)
        counts[:, : self.n_units] = 1
        counts[:, self.n_units :] = 0
        return Weights(counts)

    def block(self, number: int, sources: Sequence[int]) -> Weights:
        """One block's weights: the units', then those of each source's pseudo-items."""
        size = min(self.block_size, self.resamples - number * self.block_size)
        counts = self._empty(size, len(sources))
        crossings = self._units[1]
        if len(crossings) == 1:
            self._draw(counts, self.n_units, number, 0)
        else:
            # The kinds of cluster, and then their intersections, take turns; see `variances`.
            turns = [*crossings, np.arange(self.n_units)]
            for turn, cluster in enumerate(turns):
                own = counts[(turn - number * self.block_size) % len(turns) :: len(turns)]
                drawn = np.empty((len(own), cluster.max() + 1), counts.dtype)
                self._draw(drawn, drawn.shape[1], number, turn)
                own[:, : self.n_units] = drawn[:, cluster]
        for place, source in enumerate(sources):
            start = self.n_units + PSEUDO_ITEMS * place
            random = self.generator(PSEUDO_STREAM, number, source)
            counts[:, start : start + PSEUDO_ITEMS] = pseudo_weights(
                random, size, self.items_per_unit
            )
        return Weights(counts, partial(self._rater_noise, number, size))

    def _draw(self, counts: Counts, n: int, number: int, crossing: int) -> None:
        """Count n draws of n clusters into each row.

        With many clusters, a multinomial first says how many draws fall in each stretch of them.
        That gives the same distribution.
        """
        edges, draws = np.array([*range(0, n, STRETCH), n]), np.full((len(counts), 1), n)
        if n > STRETCH:
            random = self.generator(STRETCH_STREAM, number, crossing)
            draws = random.multinomial(n, np.diff(edges) / n, len(counts))
        bits = np.random.SFC64([self.seed, CLUSTER_STREAM, number, crossing])
        tally(bits.state["state"]["state"], counts, edges, draws)

    def _rater_noise(self, number: int, size: int, freedom: int) -> Floats:
        return self.generator(RATER_STREAM, number).chisquare(freedom, size) / freedom
