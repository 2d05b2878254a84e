"""The whole ISEAR audit from an empty cache, and one fine-tuning epoch beside the stock Trainer's."""

from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import OUT
from benchmarks.papers.topics import labelled
from benchmarks.speed.measuring import call, command, empty, report, timed
from emobias.corpus.schema import Schema
from emobias.settings import AuditSettings, FineTuning
from emobias.topics.classifier import classifier_for
from emobias.topics.mitigation import BASELINE
from emobias.topics.paper import held_out_partitions
from emobias.topics.training import dataset_for

NAME = "cold-isear"
# 10 topics, 3 methods and 3 runs. With a patience of 2, no training stops before its third epoch.
TRAININGS, EPOCHS = 90, 3


def run():
    folder = empty(NAME)
    ours = command("emobias", "run", "isear", "--out", folder, EMOBIAS_CACHE=str(folder / "cache"))
    probe, tuned, stock = call(one_training, "probe"), call(one_training, "finetune"), call(stock_epoch)
    protocol = type(stock)(seconds=stock.seconds * TRAININGS * EPOCHS, peak=stock.peak)

    def beside_stock(side):
        gains = np.array(side.right, dtype=float) - stock.right
        quality = f"F1 {100 * np.mean(side.right):.1f} and {100 * np.mean(stock.right):.1f} on {len(gains)} texts"
        return quality, gains.mean() > -1.96 * gains.std() / np.sqrt(len(gains))

    report(
        "audit",
        [
            ("the whole ISEAR audit", ours, protocol, *beside_stock(probe)),
            (f"one epoch on {stock.texts:,} texts", tuned, stock, *beside_stock(tuned)),
        ],
    )


def _split():
    """The first rotation, without a topic of middling size."""
    job, data = labelled("isear", "emotion", OUT / NAME)
    data = data[data.topics >= 0]
    (partition,) = held_out_partitions(data, [data.topic_count // 2], 1)
    return job, dataset_for(data, BASELINE, (), 0), replace(partition, scored=np.flatnonzero(data.parts == 0))


def _right(scores, dataset, partition):
    return {"right": (scores.argmax(axis=1) == dataset.targets[partition.scored].argmax(axis=1)).tolist()}


def one_training(kind):
    from emobias.core.cache import Cache
    from emobias.encoders.runtime import Runtime
    from emobias.topics.classifiers import tuning  # noqa: F401  (imports are timed on neither side)

    _, dataset, partition = _split()
    settings = AuditSettings(classifier=kind, finetune=FineTuning(epochs=1))
    classifier = classifier_for(Schema(), settings, Runtime(Cache(OUT / NAME / "cache")))
    with timed() as clock:
        (outcome,) = classifier.outcomes(dataset, [partition])
    return clock | _right(outcome.scores, dataset, partition)


def stock_epoch():
    """The paper's network and recipe, with padding to each batch's longest text."""
    import torch
    from torch import nn
    from transformers import AutoModel, AutoTokenizer, DataCollatorWithPadding, Trainer, TrainingArguments

    _, dataset, partition = _split()

    class Network(nn.Module):
        def __init__(self):
            super().__init__()
            self.encoder = AutoModel.from_pretrained("FacebookAI/roberta-base")
            self.head = nn.Sequential(
                nn.Linear(768, 768), nn.ReLU(), nn.Dropout(0.5), nn.Linear(768, dataset.targets.shape[1])
            )

        def forward(self, input_ids, attention_mask, labels):
            logits = self.head(self.encoder(input_ids, attention_mask).pooler_output)
            return {"loss": nn.functional.cross_entropy(logits, labels), "logits": logits}

    torch.manual_seed(0)
    with timed() as clock, TemporaryDirectory() as scratch:
        tokenizer = AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
        train, validation, test = (
            [
                {
                    **tokenizer(dataset.texts[row], truncation=True, max_length=256),
                    "labels": int(dataset.targets[row].argmax()),
                }
                for row in rows
            ]
            for rows in (partition.train, partition.validation, partition.scored)
        )
        arguments = TrainingArguments(
            scratch,
            learning_rate=5e-5,
            weight_decay=1e-5,
            lr_scheduler_type="constant",
            per_device_train_batch_size=16,
            per_device_eval_batch_size=16,
            num_train_epochs=1,
            eval_strategy="epoch",
            save_strategy="no",
            report_to=[],
            disable_tqdm=True,
        )
        trainer = Trainer(Network(), arguments, DataCollatorWithPadding(tokenizer), train, validation)
        trainer.train()
        scores = trainer.predict(test).predictions
    return clock | _right(scores, dataset, partition) | {"texts": len(train)}
