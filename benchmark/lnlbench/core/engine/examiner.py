"""Scores a method against the truth that it cannot see."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lnlbench.core.contracts.samples import Samples
from lnlbench.core.contracts.split import Split
from lnlbench.core.data.variant import Variant
from lnlbench.core.engine import looks, metrics
from lnlbench.core.engine.handout import Handout
from lnlbench.core.errors import Diverged, LnlbenchError

MOST_AT_ONCE = 2**24


class Beliefs(NamedTuple):
    """Per training sample: the likeliest class, and the probabilities of the given label and of its best rival."""

    predicted: np.ndarray
    given: np.ndarray
    rival: np.ndarray


class Examiner:
    def __init__(self, variant: Variant, handout: Handout) -> None:
        self.split = variant.train
        self._method = handout.method
        self._ledger = handout.context.ledger
        self._groups = metrics.shot_groups(variant.class_counts)
        self._tests = {name: handout.samples(split) for name, split in variant.tests.items()}
        self._validation = handout.samples(handout.scored) if handout.scored else None
        is_whole = len(handout.context.data) == len(variant.train)
        self.train = handout.context.data if is_whole else handout.samples(variant.train)
        self.support = np.zeros((2, len(variant.train)))
        """Sums over the surveys: the probability of the given label, and of the likeliest other class."""
        self.surveys = 0

    def test(self) -> tuple[dict[str, Any], dict[str, Any] | None]:
        """The scores, and the bins of a reliability diagram: on the test set, or else on the validation set."""
        scores, bins = {}, {}
        for name, samples in self._tests.items():
            scores[name], bins[name] = self._score(samples)
        held_out, bins["validation"] = self._score(self._validation) if self._validation else ({}, {})
        calibration = next((bins[name] | {"split": name} for name in ("test", "validation") if bins.get(name)), None)
        figures = scores.pop("test", dict.fromkeys(metrics.CLASSIFICATION)) | {
            "val_accuracy": held_out.get("accuracy"),
            "val_balanced": held_out.get("balanced"),
            **({"val_few": held_out["few"]} if held_out and not self._tests else {}),
            "other_tests": scores,
        }
        return figures, calibration

    def survey(self) -> Beliefs | None:
        """Add the present model to the average over training, unless the method rates every label itself."""
        if not (np.isnan(self._verdict("quality")).any() or np.isnan(self._verdict("clean")).any()):
            return None
        self._add_support(beliefs := self.beliefs())
        return beliefs

    def look(self, epoch: int, beliefs: Beliefs | None) -> dict[str, Any]:
        """How the model treats right and wrong labels, of all classes and of the rare ones.

        What is fitted is counted on a panel, which is the same for every epoch and method, and in whose choice the
        truth has no part. So are the losses, unless `beliefs` about all samples are at hand.
        """
        train, found = self.split, dict[str, Any](epoch=epoch)
        score = self._verdict("quality" if "quality" in self._ledger.verdicts else "clean")
        scopes = {"all": np.arange(len(train)), "rare": np.flatnonzero(self._groups["few"][train.label])}
        for scope, rows in scopes.items():
            if not len(rows):
                continue
            panel = looks.some_of(rows, looks.PANEL)
            if beliefs:
                seen, predicted, given = rows, beliefs.predicted[panel], beliefs.given[rows]
            else:
                seen, (predicted, given, _) = panel, self.beliefs(panel)
            is_fitted = predicted == train.label[panel]
            found[scope] = {
                kind: looks.tally(is_fitted[are[panel]], given[are[seen]], score[rows[are[rows]]])
                for kind, are in looks.kinds_of(train).items()
                if are[rows].any()
            }
        return found

    def selections(self) -> dict[str, Any]:
        """How good the method's clean and open sets are, among the samples that it has judged."""
        train, found = self.split, {}
        right = None if train.true_label is None else train.true_label == train.label
        open_set = None if train.true_label is None else train.is_open_set
        in_tail = self._groups["few"][train.label]
        for name, kind, deserving, scope in (
            ("clean", "clean", right, True),
            ("clean_few", "clean", right, in_tail),
            ("open_set", "open_set", open_set, True),
        ):
            verdict = self._verdict(kind)
            if (judged := ~np.isnan(verdict) & scope).any():
                found[name] = metrics.selection(verdict[judged] > 0, None if deserving is None else deserving[judged])
        return found

    def sample_table(self, beliefs: Beliefs | None = None) -> dict[str, np.ndarray]:
        train, beliefs = self.split, beliefs or self.beliefs()
        if not self.surveys:
            self._add_support(beliefs)
        given, rival = self.support / self.surveys
        confidence = np.maximum(beliefs.given, beliefs.rival)
        return {
            "index": np.arange(len(train)),
            "source_index": train.source_index,
            "given_label": train.label,
            "predicted_label": beliefs.predicted,
            "label_quality": np.where(train.is_checked, 1, self._verdict_or("quality", given)).astype(np.float32),
            "is_label_issue": (self._verdict_or("clean", given >= rival) == 0) & ~train.is_checked,
            "confidence": confidence.astype(np.float32),
            "ood_score": self._verdict_or("ood_score", 1 - confidence).astype(np.float32),
            **({} if train.path is None else {"path": train.path}),
        }

    def beliefs(self, subset: np.ndarray | None = None) -> Beliefs:
        """In parts, since a million samples of a thousand classes have 4 GB of probabilities."""
        train, parts = self.split, []
        subset = np.arange(len(train)) if subset is None else subset
        for rows in np.array_split(subset, math.ceil(len(subset) * train.num_classes / MOST_AT_ONCE)):
            probabilities, given = self._probabilities(self.train, rows), (np.arange(len(rows)), train.label[rows])
            predicted, support = probabilities.argmax(1), probabilities[given]
            probabilities[given] = 0
            parts.append((predicted, support, probabilities.max(1)))
        return Beliefs(*map(np.concatenate, zip(*parts, strict=True)))

    def _add_support(self, beliefs: Beliefs) -> None:
        self.support += beliefs.given, beliefs.rival
        self.surveys += 1

    def _verdict(self, kind: str) -> np.ndarray:
        verdict = np.full(len(self.split), np.nan)
        if kind in self._ledger.verdicts:
            verdict[: self._ledger.size] = self._ledger.verdicts[kind].cpu().numpy()
        return verdict

    def _verdict_or(self, kind: str, default: np.ndarray) -> np.ndarray:
        verdict = self._verdict(kind)
        return np.where(np.isnan(verdict), default, verdict)

    def _probabilities(self, samples: Samples, rows: np.ndarray | None = None) -> np.ndarray:
        logits: Tensor = samples.infer(self._method.predict, rows)
        if logits.shape != (len(samples if rows is None else rows), samples.num_classes):
            raise LnlbenchError(f"predict() must give {samples.num_classes} logits per sample, not {logits.shape[1:]}.")
        probabilities = torch.softmax(logits, 1)
        if probabilities.isnan().any():
            raise Diverged("the network's output")
        return probabilities.cpu().numpy()

    def _score(self, samples: Samples) -> tuple[dict[str, Any], dict[str, Any]]:
        probabilities, labels = self._probabilities(samples), samples.labels.cpu().numpy()
        return metrics.classification(probabilities, labels, self._groups), metrics.reliability(probabilities, labels)


def noise_metrics(train: Split, table: dict[str, np.ndarray]) -> dict[str, float | None]:
    if train.true_label is None:
        return dict.fromkeys(("memorization", "noise_auroc", "ood_auroc"))
    wrong = train.true_label != train.label
    return {
        "memorization": metrics.percent((table["predicted_label"] == train.label)[wrong & ~train.is_open_set]),
        "noise_auroc": metrics.auroc(-table["label_quality"], wrong),
        "ood_auroc": metrics.auroc(table["ood_score"], train.is_open_set),
    }
