"""Protocols for a CPU. All use SGD with momentum 0.9, weight decay 5e-4 and a cosine schedule."""

from lnlbench import Protocol


class Digits(Protocol):
    """The small ResNet for 60 epochs on digits enlarged to 16 pixels, without flips."""

    words = {
        "backbone": "small-resnet",
        "train.epochs": 60,
        "train.batch_size": 32,
        "train.lr": 0.05,
        "train.image_size": 16,
        "train.flip": False,
    }


class Quick(Protocol):
    """The small ResNet for 30 epochs: a first look on a laptop. It underfits and does not rank."""

    words = {"backbone": "small-resnet", "train.epochs": 30, "train.batch_size": 128, "train.lr": 0.04}
    caveat = "This protocol underfits: use it to see that things work, not to rank methods."


class Small(Protocol):
    """The small ResNet for 120 epochs: long enough to memorise CIFAR's noise, yet affordable on a CPU."""

    words = {"backbone": "small-resnet", "train.epochs": 120, "train.batch_size": 128, "train.lr": 0.04}


class Memorising(Protocol):
    """The small ResNet for 80 epochs at 16 pixels: with subset.train=4000, ERM memorises CIFAR's noise in minutes."""

    words = Small.words | {"train.epochs": 80, "train.batch_size": 64, "train.image_size": 16}
