"""Running a model over token ids, in batches with little padding."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch

from emobias.encoders.device import best_device

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
# On a CPU, small batches stay in its cache and waste little padding; a GPU needs large ones to be busy.
TOKENS_PER_BATCH = {"cpu": 512, "mps": 4096, "cuda": 32_768}


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    mask_at: int
    """The position of the cloze's mask; 0 without a cloze."""
    truncated: bool


def in_batches(model: Callable[[Sequence[Tokens]], torch.Tensor], tokens: Sequence[Tokens]) -> np.ndarray:
    """A row for each text, in their order."""
    batches = _by_length(tokens, TOKENS_PER_BATCH[best_device().type])

    @torch.inference_mode()
    def run(batch: np.ndarray) -> np.ndarray:
        return model([tokens[place] for place in batch]).cpu().numpy()

    return np.concatenate(on_each_core(run, batches))[np.argsort(np.concatenate(batches))]


def on_each_core(work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> list[Outcome]:
    """A task on each core. When cores share one, all but one wait through each small step, and spin while they do."""
    cores = torch.get_num_threads()
    if best_device().type != "cpu" or len(tasks) < 2:
        return list(map(work, tasks))
    pool = ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,))
    try:
        return list(pool.map(work, tasks))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)


def _by_length(tokens: Sequence[Tokens], budget: int) -> list[np.ndarray]:
    """Positions in `tokens`, longest first, with at most `budget` padded tokens in a batch."""
    order = np.argsort([-len(item.ids) for item in tokens], kind="stable")
    batches, start = [], 0
    while start < len(order):
        size = max(1, budget // max(1, len(tokens[order[start]].ids)))
        batches.append(order[start : start + size])
        start += size
    return batches


def pad(tokens: Sequence[Tokens], pad_id: int, device: torch.device) -> dict[str, torch.Tensor]:
    lengths = torch.tensor([len(item.ids) for item in tokens])
    present = torch.arange(int(lengths.max())) < lengths[:, None]
    ids = torch.full(present.shape, pad_id)
    ids[present] = torch.tensor([token for item in tokens for token in item.ids])
    return {"input_ids": ids.to(device), "attention_mask": present.long().to(device)}
