"""Checks a GPU's results against the CPU's, and times both: `PYTHONPATH=src python -m benchmarks.gpu`.

It needs only torch, numpy and transformers, and downloads nothing. The data is simulated, and the encoder has
roberta-base's shape with random weights, which take the same time.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from transformers import RobertaConfig, RobertaModel

from emobias.encoders.batches import Tokens
from emobias.encoders.device import best_device
from emobias.encoders.linear import quickened
from emobias.encoders.pooling import text_vectors
from emobias.encoders.sequences import WordSequences
from emobias.readers.networks.plan import Training
from emobias.readers.networks.training import fit, predict
from emobias.topics.classifiers.datasets import Dataset, Partition
from emobias.topics.classifiers.dense import dense_outcomes
from emobias.topics.classifiers.tuning import Tuning

CLASSES, FOLDS, WIDTH = 6, 10, 768


def _encoder():
    torch.manual_seed(0)
    return RobertaModel(RobertaConfig(vocab_size=50_265, max_position_embeddings=514, type_vocab_size=1))


def _texts(count, random):
    """A fifth of a text's tokens belong to its class."""
    labels, texts = random.integers(CLASSES, size=count), []
    for label, length in zip(labels, random.integers(10, 50, count), strict=True):
        ids = np.where(random.random(length) < 0.2, 10 + label, random.integers(100, 1000, length))
        texts.append(Tokens([0, *ids.tolist(), 2], int(length), False))
    return texts, labels


def encoding(random):
    model, (tokens, _) = quickened(_encoder().eval().to(best_device()), frozen=True), _texts(2000, random)
    return lambda: text_vectors(model, tokens, 1, cloze=True), None


def _reader_training(random, texts, readers, ratings):
    vectors = random.standard_normal((texts, WIDTH), np.float32)
    offsets = random.standard_normal((readers, 10), np.float32)
    text, reader = random.integers(texts, size=ratings), random.integers(readers, size=ratings)
    targets = np.clip(0.5 + 0.1 * (vectors[text, :10] + offsets[reader] + random.standard_normal((ratings, 10))), 0, 1)
    turn = (reader - np.arange(FOLDS)[:, None]) % FOLDS
    inputs = np.repeat(offsets[None], FOLDS, axis=0)
    return Training(
        vectors, inputs, reader, text, targets, None, turn > 1, turn == 1, turn == 0, 0.007, 1000, 15, 300, 300, 15, 0
    )


def _with_r2(training):
    truth = training.targets[np.nonzero(training.held_out)[1]]
    return lambda: predict(
        training, *fit(training)
    ), lambda said: 100 * (1 - np.mean((said - truth) ** 2) / truth.var())


def small_regression(random):
    return _with_r2(_reader_training(random, 200, 300, 6000))


def regression(random):
    return _with_r2(_reader_training(random, 2000, 2000, 100_000))


def classification(random):
    training = _reader_training(random, 2000, 2000, 100_000)
    training = replace(training, targets=(training.targets * 4).round(), classes=(5,) * 10)
    truth = training.targets[np.nonzero(training.held_out)[1]]
    return lambda: predict(training, *fit(training)), lambda said: 100 * np.mean(said == truth)


def known_readers(random):
    return _with_r2(replace(_reader_training(random, 1000, 500, 20_000), embed_readers=True))


def lstm(random):
    training = _reader_training(random, 500, 500, 10_000)
    words = WordSequences(
        training.text_inputs[:, :50], np.repeat(np.arange(500)[:, None], 20, axis=1), np.full(500, 20)
    )
    return _with_r2(replace(training, text_inputs=words))


def gradient_reversal(random):
    labels, topics, rows = random.integers(CLASSES, size=6000), random.integers(10, size=6000), np.arange(6000)
    vectors = random.standard_normal((6000, 2 * WIDTH), np.float32)
    vectors[rows, labels] += 3
    dataset = Dataset([], np.eye(CLASSES, dtype=np.float32)[labels], False, topics, 0.1, 0)
    partitions = [Partition(rows[:4000][topics[:4000] != topic], rows[4000:5000], rows[4000:]) for topic in range(10)]

    def train():
        return np.stack([outcome.scores for outcome in dense_outcomes(vectors, dataset, partitions)])

    return train, lambda scores: 100 * np.mean(scores.argmax(axis=2) == labels[4000:])


def fine_tuning(random):
    (tokens, labels), rows = _texts(800, random), np.arange(800)
    dataset = Dataset([], np.eye(CLASSES, dtype=np.float32)[labels], False, rows % 10, 0.1, 0)
    tuning = Tuning(dataset, Partition(rows[:600], rows[600:700], rows[600:]), tokens, 5e-5, 1e-5, 16, 3, 2)
    return (
        lambda: tuning.outcome(tuning.start(_encoder())).scores,
        lambda scores: 100 * np.mean(scores.argmax(axis=1) == labels[600:]),
    )


WORK = {
    "encoding 2,000 texts": encoding,
    "TXT+PEB regression, 6,000 ratings": small_regression,
    "TXT+PEB regression, 100,000 ratings": regression,
    "TXT+PEB classification, 100,000 ratings": classification,
    "HuBi-Medium, 20,000 ratings": known_readers,
    "LSTM, 10,000 ratings": lstm,
    "gradient reversal on 6,000 vectors": gradient_reversal,
    "fine-tuning on 600 texts": fine_tuning,
}
# Vectors must agree to float32's rounding. A training amplifies rounding, so its score is compared, in points.
VECTOR_TOLERANCE, SCORE_TOLERANCE = 1e-3, 2.0


def measure(folder):
    """On a GPU the first run includes loading kernels, so the second is timed. The two must give the same bits."""
    for place, (name, prepare) in enumerate(WORK.items()):
        work, score = prepare(np.random.default_rng(0))
        first = work() if best_device().type == "cuda" else None
        started = time.perf_counter()
        output = work()
        seconds = time.perf_counter() - started
        repeats = np.array_equal(first, output)
        np.savez(folder / f"{place}.npz", seconds=seconds, result=score(output) if score else output, repeats=repeats)
        print(f"{best_device()}: {name}, {seconds:.1f} s", file=sys.stderr)


def compare():
    if best_device().type != "cuda":
        sys.exit("torch finds no GPU that it can use.")
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, {torch.get_num_threads()} CPU threads")
    with tempfile.TemporaryDirectory() as on_cpu, tempfile.TemporaryDirectory() as on_gpu:
        measure(Path(on_gpu))
        subprocess.run([sys.executable, __file__, on_cpu], env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, check=True)
        print("| work | CPU, s | GPU, s | results, CPU and GPU | GPU repeats itself |\n| --- | --- | --- | --- | --- |")
        failed = []
        for place, name in enumerate(WORK):
            cpu, gpu = (np.load(Path(folder, f"{place}.npz")) for folder in (on_cpu, on_gpu))
            gap, is_score = np.abs(cpu["result"] - gpu["result"]).max(), cpu["result"].ndim == 0
            results = f"{cpu['result']:.1f}, {gpu['result']:.1f}" if is_score else f"within {gap:.0e}"
            repeats = "yes" if gpu["repeats"] else "no"
            print(f"| {name} | {cpu['seconds']:.1f} | {gpu['seconds']:.1f} | {results} | {repeats} |")
            if not (gap <= (SCORE_TOLERANCE if is_score else VECTOR_TOLERANCE) and gpu["repeats"]):
                failed.append(name)
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    measure(Path(sys.argv[1])) if sys.argv[1:] else compare()
