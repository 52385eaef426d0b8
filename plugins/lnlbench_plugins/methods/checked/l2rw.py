import torch
from torch import Tensor
from torch.nn.functional import normalize

from lnlbench import Batch
from lnlbench_plugins.methods.checked.looking_ahead import SHARED_DEPARTURES, LooksAhead


class L2rw(LooksAhead):
    """Learning to reweight: a sample counts as far as a step on it would lower the loss of the checked samples."""

    revision = 1
    paper = "Ren, Zeng, Yang and Urtasun, Learning to Reweight Examples for Robust Deep Learning, ICML 2018."

    def loss(self, batch: Batch) -> Tensor:
        losses = self.losses(batch)
        epsilon = torch.zeros_like(losses, requires_grad=True)
        (harm,) = torch.autograd.grad(self.checked_loss_after(epsilon @ losses, batch.other), epsilon)
        weights = normalize((-harm).clamp(min=0), p=1, dim=0, eps=1e-30)
        self.judge(batch.index, clean=weights > 0)
        return weights @ losses

    checked_against = "the weights of uber-research/learning-to-reweight-examples, run in TensorFlow on a small network"
    departures = (
        "The paper was not read: this follows the official code.",
        *SHARED_DEPARTURES,
        "The loss of the checked samples has no weight decay, as in the code for MNIST; that for CIFAR adds it.",
        "The optional fine-tuning on the checked samples is left out.",
    )
