"""A corpus's topics in a fresh process, from cached vectors, under five seeds."""

from itertools import product

from benchmarks.common import corpus
from benchmarks.speed.measuring import call, report
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.encoder import CachedEncoder
from emobias.inference.topic_rule import unit_vectors
from emobias.settings import TopicSettings
from emobias.topics import clustering
from emobias.topics.discovery import discover_topics, stability_of

# Of the adjusted Rand index.
NOISE = 0.05
SEEDS = 5
CORPORA = ("isear", "envent", "enisear")


def run():
    lines = []
    for name in CORPORA:
        CachedEncoder.on_disk()(sentence_spec("en"), corpus(name).texts_in())
        mine, theirs = call(ours, name), call(stock, name)
        quality = f"stability {mine.stability:.2f} and {theirs.stability:.2f}"
        lines.append((name, mine, theirs, quality, mine.stability > theirs.stability - NOISE))
    report("discovery", lines)


def ours(name):
    settings = TopicSettings(stability_seeds=SEEDS - 1)
    return {"stability": discover_topics(corpus(name), CachedEncoder.on_disk(), settings).stability}


def stock(name):
    """It reduces once for each seed and searches with HDBSCAN alone, and only then fits BERTopic."""
    from bertopic import BERTopic
    from bertopic.cluster import BaseCluster
    from bertopic.dimensionality import BaseDimensionalityReduction
    from hdbscan import HDBSCAN
    from umap import UMAP

    texts = sorted(set(corpus(name).texts_in()))
    vectors, runs = unit_vectors(CachedEncoder.on_disk()(sentence_spec("en"), texts)), []
    for seed in range(SEEDS):
        points = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed).fit_transform(
            vectors
        )
        candidates = (
            HDBSCAN(size, min_samples=core, cluster_selection_method=method).fit_predict(points)
            for core, method, size in product(clustering.CORES, clustering.METHODS, clustering.sizes_for(len(texts)))
        )
        runs.append(max(candidates, key=lambda clusters: clustering.merit(clusters, 8, 13)))
    BERTopic(umap_model=BaseDimensionalityReduction(), hdbscan_model=BaseCluster()).fit(texts, vectors, y=runs[0])
    return {"stability": stability_of(runs)[0]}
