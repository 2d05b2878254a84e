"""The paper's scenario grid at its real size, on simulated ratings."""

import numpy as np
import torch
from torch import nn

from benchmarks.common import OUT
from benchmarks.designs import measured_on
from benchmarks.speed.measuring import call, command, prepared, report, timed
from emobias.corpus.demo.simulation import simulate_ratings, simulate_texts
from emobias.corpus.scales import class_counts, class_indices
from emobias.pipeline.job import Job
from emobias.pipeline.params import Params
from emobias.readers.features import Features
from emobias.readers.grid import ScenarioGrid
from emobias.readers.models.scenarios import SCENARIOS
from emobias.text_model.vectors import mean_pooled

NAME = "paper-size"
# In points, on one fold.
NOISE = 0.5


def paper_size(times=1):
    """8,905 readers with 42 ratings each, to make the paper's 374,000."""
    table = simulate_ratings(simulate_texts(7004, 0.55, 0), 8905 * times, 42, 1, 0)
    return table.drop("emotion", "planted_topic")


def run():
    job = prepared(NAME, paper_size(), {})
    command("dvc", "repro", "--quiet", f"check_inputs@{NAME}", cwd=job.root)
    ours = command("dvc", "repro", "--quiet", "--single-item", f"scenarios@{NAME}", cwd=job.root)
    design, predictions = (
        Features.load(job.work("features")).design(job.corpus),
        ScenarioGrid.load(job.work("scenarios")).predictions,
    )
    first = design.held_out.with_row_index("place").filter("is_test", fold=0)["place"].to_numpy()
    mine = {
        task: np.mean([_score(design, task, named[name][first]) for name in SCENARIOS])
        for task, named in predictions.items()
    }
    theirs = call(plain_fold)
    theirs.seconds *= 10
    quality = ", ".join(
        f"{measure} {mine[task]:.1f} and {theirs.scores[task]:.1f}"
        for measure, task in (("R²", "regression"), ("F1", "classification"))
    )
    equal = all(mine[task] > theirs.scores[task] - NOISE for task in mine)
    report("grid", [("10 folds, 5 scenarios, both tasks", ours, theirs, quality, equal)])


def _score(design, task, predicted):
    truth = design.ratings.values[design.folds_of(0)[0].test]
    return measured_on(design.columns, task, truth, predicted)


def plain_fold():
    """The first fold's ten networks, as the paper describes them, with every input already in memory."""
    job = Job(NAME, Params(), OUT / NAME)
    features = Features.load(job.work("features"))
    design, vectors = features.design(job.corpus), torch.tensor(mean_pooled(features.vectors, features.spec))
    of_readers = {"peb": features.peb[0], "demographics": features.demographics}
    scores = {"regression": [], "classification": []}
    with timed() as clock:
        for task, found in scores.items():
            for inputs in SCENARIOS.values():
                blocks = [of_readers[name] for name in inputs if name in of_readers]
                readers = torch.tensor(np.hstack(blocks)) if blocks else None
                found.append(_score(design, task, _train(design, task, vectors if "text" in inputs else None, readers)))
    return clock | {"scores": {task: np.mean(found) for task, found in scores.items()}}


def _train(design, task, vectors, readers):
    torch.manual_seed(0)
    ratings, fold, classes = design.ratings, design.folds_of(0)[0], class_counts(design.dimensions)
    towers = []
    if vectors is not None:
        towers.append(
            (nn.Sequential(nn.Linear(vectors.shape[1], 50), nn.Softplus()), vectors, torch.tensor(ratings.texts))
        )
    if readers is not None:
        towers.append((nn.Linear(readers.shape[1], 50), readers, torch.tensor(ratings.readers)))
    head = nn.Linear(50 * len(towers), len(classes) if task == "regression" else sum(classes))
    scaled = torch.tensor((ratings.values - design.lows) / design.spans, dtype=torch.float32)
    labels = torch.tensor(class_indices(ratings.values, design.dimensions), dtype=torch.int64)

    def outputs(rows):
        return head(torch.cat([layer(table[ids[rows]]) for layer, table, ids in towers], dim=1))

    def loss(rows):
        if task == "regression":
            return nn.functional.mse_loss(outputs(rows), scaled[rows])
        return sum(map(nn.functional.cross_entropy, outputs(rows).split(classes, dim=1), labels[rows].T))

    train, dev, test = (torch.tensor(np.flatnonzero(side)) for side in (fold.train, fold.dev, fold.test))
    optimiser = torch.optim.Adam(nn.ModuleList([head, *(tower[0] for tower in towers)]).parameters(), 0.007)
    lowest, best = np.inf, None
    for _ in range(15):
        for rows in train[torch.randperm(len(train))].split(1000):
            optimiser.zero_grad()
            loss(rows).backward()
            optimiser.step()
        with torch.no_grad():
            if (now := loss(dev).item()) < lowest:
                lowest, best = now, outputs(test).numpy()
    if task == "regression":
        return best.clip(0, 1) * design.spans + design.lows
    return np.column_stack([block.argmax(axis=1) for block in np.split(best, np.cumsum(classes)[:-1], axis=1)])
