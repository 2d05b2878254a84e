import torch


def best_device() -> torch.device:
    """The GPU where torch sees one. CUDA_VISIBLE_DEVICES chooses among several, or none."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
