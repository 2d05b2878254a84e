"""UMAP and HDBSCAN, with the paper's tuning of the cluster size done by search; or else k-means."""

import warnings
from collections.abc import Sequence
from functools import partial
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from emobias.core.parallel import map_in_process, map_on_cores
from emobias.inference.topic_rule import OUTLIER

NEIGHBOURS, AXES = 15, 5
# UMAP itself takes 500 and 200, with the same limit between them.
EPOCHS, EPOCHS_IF_LARGE, LARGE = 300, 200, 10_000
SAME_TEXT = 1e-6
# Three texts for each of a topic's five parts.
SMALLEST_TOPIC = 15
CORES, METHODS, SIZES_TRIED = (5, 15), ("eom", "leaf"), 14
# With fewer texts, a seed takes less time than a new process needs to import UMAP.
WORTH_A_PROCESS = 3000
K_MEANS_STARTS = 4

Neighbours = tuple[np.ndarray, np.ndarray]


class Clustered(NamedTuple):
    clusters: np.ndarray
    points: np.ndarray
    """The texts in the space where they were clustered."""


def cluster(units: np.ndarray, seeds: Sequence[int], fewest: int, most: int) -> list[Clustered]:
    """Under each seed."""
    work = partial(_under_seed, units, nearest_neighbours(units), fewest, most)
    map_seeds = map_on_cores if len(units) >= WORTH_A_PROCESS and len(seeds) > 1 else map_in_process
    return list(map_seeds(work, seeds, "Finding topics"))


def k_means(units: np.ndarray, seeds: Sequence[int], fewest: int, most: int) -> list[Clustered]:
    """The same without UMAP, whose import and compilation outlast a quick run. Only a tiny cluster is left out."""
    runs = (k_means_of(units, usual_count(units, fewest, most), seed) for seed in seeds)
    return [Clustered(np.where(np.bincount(run)[run] >= SMALLEST_TOPIC, run, OUTLIER), units) for run in runs]


def usual_count(units: np.ndarray, fewest: int, most: int) -> int:
    return min((fewest + most) // 2, len(units) // (2 * SMALLEST_TOPIC))


def k_means_of(units: np.ndarray, count: int, seed: int, starts: int = K_MEANS_STARTS) -> np.ndarray:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    # With more threads the last bits would depend on the number of cores. It warns where points coincide.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return _by_size(KMeans(count, n_init=starts, random_state=seed).fit_predict(units))


def _by_size(clusters: np.ndarray) -> np.ndarray:
    """Numbered from the largest."""
    places = np.argsort(np.argsort(-np.bincount(clusters[clusters >= 0]), kind="stable"))
    return np.append(places, OUTLIER)[clusters]


def _under_seed(units: np.ndarray, neighbours: Neighbours, fewest: int, most: int, seed: int) -> Clustered:
    points = reduce(units, neighbours, seed)
    return Clustered(search_clusters(points, fewest, most), points)


def nearest_neighbours(units: np.ndarray) -> Neighbours:
    """Exact, by matrix products: quicker than compiling UMAP's approximate search, and the same on every run."""
    from sklearn.neighbors import NearestNeighbors

    with threadpool_limits(1):
        distances, indices = NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="brute").fit(units).kneighbors(units)
    cosine = (distances**2 / 2).astype(np.float32)  # As it is between unit vectors.
    # UMAP measures from the first distance above 0, which mustn't be the rounding error of a text with itself.
    return indices, np.where(cosine < SAME_TEXT, 0, cosine)


def reduce(units: np.ndarray, neighbours: Neighbours, seed: int) -> np.ndarray:
    from umap import UMAP

    reducer = UMAP(
        n_neighbors=NEIGHBOURS,
        n_components=AXES,
        min_dist=0.0,
        metric="cosine",
        n_epochs=EPOCHS_IF_LARGE if len(units) > LARGE else EPOCHS,
        random_state=seed,
        precomputed_knn=(neighbours[0].copy(), neighbours[1].copy()),
        force_approximation_algorithm=True,
        compatibility_layout=True,
    )
    # UMAP turns a change in the last bit into other topics, so the number of cores must play no part.
    # It warns that a seed means one thread, and that it can't map new texts.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return reducer.fit_transform(units)


def search_clusters(points: np.ndarray, fewest: int, most: int) -> np.ndarray:
    from hdbscan import HDBSCAN

    with TemporaryDirectory() as trees:  # HDBSCAN keeps its spanning tree here, and only cuts it anew for each size.
        candidates = [
            HDBSCAN(
                size, min_samples=core, cluster_selection_method=method, memory=trees, core_dist_n_jobs=1
            ).fit_predict(points)
            for core in CORES
            for method in METHODS
            for size in sizes_for(len(points))
        ]
    return _by_size(max(candidates, key=lambda clusters: merit(clusters, fewest, most)))


def sizes_for(count: int) -> list[int]:
    smallest, largest = (max(SMALLEST_TOPIC, count / parts) for parts in (200, 12))
    return sorted({round(size) for size in np.geomspace(smallest, largest, SIZES_TRIED)})


def merit(clusters: np.ndarray, fewest: int, most: int) -> tuple[int, float]:
    """A count in range first; then many texts in topics of like size, since one giant topic has few outliers too."""
    sizes = np.bincount(clusters[clusters >= 0])
    if len(sizes) < 2:
        return -len(clusters), 0.0
    shares = sizes / sizes.sum()
    evenness = np.exp(-shares @ np.log(shares)) / len(sizes)
    return -max(fewest - len(sizes), len(sizes) - most, 0), float(evenness * sizes.sum())
