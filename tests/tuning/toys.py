"""A data set and a method on which a whole tuning takes a moment."""

import io
import os
from functools import cache

import numpy as np
import torch
from datasets import ClassLabel, Dataset, DatasetDict, Features, Image
from PIL.Image import fromarray
from torch.nn.functional import cross_entropy, one_hot

from lnlbench import Between, DatasetSource, LnlbenchError, Method, Needs, Stage, share
from lnlbench.testing.toy import toy_variant


def _png(pixels):
    fromarray(pixels).save(file := io.BytesIO(), "png")
    return file.getvalue()


@cache
def _splits(has_sealed_test):
    variant = toy_variant((40, 40, 40), wrong_rate=0)
    features = Features({"image": Image(), "label": ClassLabel(num_classes=3)})

    def split(rows, is_sealed=False):
        images = [{"bytes": b"sealed" if is_sealed else _png(pixels), "path": None} for pixels in rows.images]
        return Dataset.from_dict({"image": images, "label": np.asarray(rows.label)}, features)

    return {"train": split(variant.train), "test": split(variant.tests["test"], has_sealed_test)}


class Toy(DatasetSource):
    """With SEALED in the environment, its test split holds no images, and opening one fails."""

    revision = 1
    image_size = 8

    def load(self):
        return DatasetDict(_splits("SEALED" in os.environ))


class Dial(Method):
    """It learns the labels if its dial is above 0.3, and other ones if not."""

    revision = 1

    def loss(self, batch):
        if self.settings.dial == 1:
            raise LnlbenchError("the dial broke")
        labels = (batch.label + (self.settings.dial <= 0.3)) % self.num_classes
        return cross_entropy(self.net.logits(batch.weak), labels) * (np.nan if self.settings.dial == 0 else 1)

    class Settings(Method.Settings):
        dial: float = share(0.1, "Decides what is learnt.")
        steps: int = 2
        mode: bool = True

        search = {"dial": Between(0.01, 0.99), "train.lr": None}


class Checked(Toy):
    """If `checked`, only the labels of a validation split of its own are known to be true."""

    labels_are_true = False

    def load(self):
        splits = super().load()
        return DatasetDict(**splits, validation=splits["test"]) if self.settings.checked else splits

    class Settings(DatasetSource.Settings):
        checked: bool = False


class Crammer(Method):
    """It names the first class, unless it has learnt the image by heart from its validation data."""

    @classmethod
    def needs(cls, settings):
        return Needs(validation=settings.labels)

    def stages(self):
        return [Stage(start=self.cram, epoch=lambda _: iter(()))]

    def cram(self):
        self.images, self.labels = self.validation.infer(lambda images: images.flatten(1)), self.validation.labels

    def predict(self, images):
        distance, nearest = torch.cdist(images.flatten(1), self.images).min(1)
        return one_hot(self.labels[nearest] * (distance < 0.1) * self.settings.crams, self.num_classes).float()

    class Settings(Method.Settings):
        crams: bool = False
        labels: str = "noisy"

        search = {"crams": (False, True), "train.lr": None}
