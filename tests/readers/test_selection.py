import pytest
import torch

from emobias.readers.networks.selection import Selection


def followed(curves, steps=10, patience=20):
    """Each fold's weight is the epoch's number. Returns the kept ones, and the epochs run."""
    weight = torch.nn.Parameter(torch.zeros(len(curves), 1))
    selection = Selection([weight], steps, patience)
    for epoch, losses in enumerate(torch.tensor(curves).T, 1):
        weight.data.fill_(epoch)
        selection.after_epoch(losses.clone)
        if selection.finished:
            break
    return selection.best[0].flatten().tolist(), epoch


def test_a_fold_that_has_stopped_ignores_how_long_the_others_go_on():
    stalls, falls = [9.0, 5, 6, 6, 1, 1, 1], [9.0, 8, 7, 6, 5, 4, 3]
    assert followed([stalls]) == ([2], 4)
    assert followed([stalls, falls]) == ([2, 7], 7)


def test_tiny_gains_are_kept_but_buy_no_time():
    assert followed([[1, 0.9999, 0.9998, 0.9997, 0.9996]]) == ([3], 3)


@pytest.mark.parametrize(("steps", "kept"), [(10, 1), (300, 0)])
def test_a_long_epoch_keeps_the_mean_and_trains_on_from_the_latest(steps, kept):
    weight = torch.nn.Parameter(torch.zeros(1, 1))
    selection = Selection([weight], steps, 300)
    for step in range(1, steps + 1):
        weight.data.fill_((-1) ** step)
        selection.after_step()
    selection.after_epoch(lambda: weight.square().flatten())
    assert (selection.best[0].item(), weight.item()) == (pytest.approx(kept, abs=0.01), 1)
