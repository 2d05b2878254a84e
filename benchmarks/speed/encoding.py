"""Encoding beside sentence-transformers, with the models loaded and nothing cached."""

from itertools import product

import numpy as np

from benchmarks.common import OUT, corpus
from benchmarks.speed.measuring import MINILM, call, report, timed

TEXTS = {"FacebookAI/roberta-base": 1000, MINILM: 5000}
WITHOUT_AVX512 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
PROCESSORS = {"": {}, ", AVX-512 off": WITHOUT_AVX512}


def run():
    lines = []
    for (processor, variables), (model, count) in product(PROCESSORS.items(), TEXTS.items()):
        ours, theirs = (call(encode, model, side, **variables) for side in ("emobias", "stock"))
        mine, stock = (np.load(OUT / f"vectors-{side}.npy") for side in ("emobias", "stock"))
        mine, stock = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in (mine, stock))
        apart = abs(mine - stock).max()
        lines.append(
            (
                f"{count:,} texts, {model.rpartition('/')[2]}{processor}",
                ours,
                theirs,
                f"at most {apart:.0e} apart",
                apart < 1e-4,
            )
        )
    report("encoding", lines)


def encode(model, side):
    texts = np.random.default_rng(0).permutation(sorted(set(corpus("isear").texts_in())))[: TEXTS[model]].tolist()
    if side == "stock":
        from sentence_transformers import SentenceTransformer

        loaded = SentenceTransformer(model)
        loaded.max_seq_length, encoder = 256, loaded.encode
    else:
        from functools import partial

        from emobias.encoders.encoder import CachedEncoder
        from emobias.encoders.spec import EncoderSpec

        encoder = partial(CachedEncoder(), EncoderSpec(model=model))
    encoder(["A first text."])
    with timed() as clock:
        vectors = encoder(texts)
    np.save(OUT / f"vectors-{side}.npy", vectors)
    return clock
