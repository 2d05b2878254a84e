from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch

from emobias.core.cache import Cache
from emobias.core.frames import estimate_in
from emobias.core.stored import restore, store
from emobias.corpus.demo.simulation import simulate_texts
from emobias.corpus.schema import Schema
from emobias.encoders.runtime import Runtime
from emobias.inference.label_model import LayerModel
from emobias.settings import AuditSettings, FineTuning
from emobias.topics.audit import audit_layer
from emobias.topics.classifier import classifier_for
from emobias.topics.classifiers.losses import reverse_gradient
from emobias.topics.fitting import fit_layer

pytestmark = pytest.mark.slow
SETTINGS = AuditSettings(
    classifier="finetune",
    held_out=(1,),
    word_removal=(),
    reweighting=(),
    finetune=FineTuning(learning_rate=5e-4, epochs=3, batch_size=8, rotations=1),
)


@pytest.fixture
def small(labelled):
    table = simulate_texts(240, shortcut=0.85, seed=1)
    return labelled(table.with_columns(text=pl.col("text").str.split(".").list.first() + ", " + pl.col("emotion")))


@pytest.fixture
def tuner(tiny_model, encoder):
    def tuner(*more):
        return classifier_for(
            Schema(), SETTINGS.model_copy(update={"encoder": tiny_model}), Runtime(*more or [Cache()])
        )

    return tuner


def test_reversal_keeps_the_values_and_turns_the_gradient():
    units = torch.tensor([1.0, -2.0], requires_grad=True)
    turned = reverse_gradient(units, 0.25)
    turned.sum().backward()
    assert (turned.tolist(), units.grad.tolist()) == ([1, -2], [-0.25, -0.25])


def test_a_stopped_run_resumes_and_held_out_labels_change_nothing(small, tuner, capsys):
    (data, topics), cache, trained = small, Cache(), []

    def stopping(work, tasks, description):
        for task in tasks:
            trained.append(task)
            if len(trained) == 2:
                raise KeyboardInterrupt
            yield work(task)

    with pytest.raises(KeyboardInterrupt):
        audit_layer(data, topics, tuner(cache, stopping), SETTINGS)
    assert "Fine-tuning 4 times will take" in capsys.readouterr().err
    audit = audit_layer(data, topics, tuner(cache, stopping), SETTINGS)
    assert len(trained) == 4 + 1
    assert "fewer than 3 trainings" in audit.gap_parts["reason"][-1]
    baseline, majority = (
        estimate_in(audit.scores, method=m, measure="in_topic").value for m in ("baseline", "majority")
    )
    assert baseline > majority + 15

    changed = replace(data, targets=np.where(data.topics[:, None] == 0, np.roll(data.targets, 1, 1), data.targets))
    again = audit_layer(changed, topics, tuner(), SETTINGS)
    for method in ("baseline", "gradient_reversal"):
        assert again.predictions.filter(method=method)["predicted"].equals(
            audit.predictions.filter(method=method)["predicted"]
        )


def test_a_fine_tuned_model_is_stored_whole(small, tuner, encoder, tmp_path):
    data, topics = small
    model, _ = fit_layer(data, topics, tuner())
    store(model, LayerModel, tmp_path / "model")
    probabilities, labels = restore(LayerModel, tmp_path / "model")(data.texts.tolist(), data.topics, encoder)
    np.testing.assert_array_equal(probabilities, model(data.texts.tolist(), data.topics, encoder)[0])
    assert (labels & data.targets).any(axis=1).mean() > 0.6
