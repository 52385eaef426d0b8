"""`lnlbench.NoisyLabelClassifier`."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from lnlbench.api.arguments import as_words
from lnlbench.api.given_vectors import GivenVectors
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.config.resolve import resolve
from lnlbench.core.config.words import as_word, flatten
from lnlbench.core.contracts.checks import UNCHECKED, UNKNOWN
from lnlbench.core.contracts.method import Method
from lnlbench.core.contracts.split import Split
from lnlbench.core.contracts.vectors import Vectors, in_float32
from lnlbench.core.data.encoded import Inputs
from lnlbench.core.data.holding import in_holding_order
from lnlbench.core.data.load import MOST_CLASSES
from lnlbench.core.data.marking import check_of
from lnlbench.core.data.related import with_relatives
from lnlbench.core.data.variant import Variant
from lnlbench.core.engine.snapshot import Snapshot, packed
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.readers.marks import classes_before
from lnlbench.core.readers.roles import LABEL_BEFORE
from lnlbench.core.readers.vector_checks import vector_table
from lnlbench.core.runs.cleaning import clean
from lnlbench.core.runs.in_memory import train_in_memory
from lnlbench.core.saving.model_file import description
from lnlbench.own_data.fitting.candidates import BALANCED, DEFAULT_METHOD, with_class_weight
from lnlbench.own_data.inference.rebuild import rebuild
from lnlbench.toolkit.vector_files import given_columns
from lnlbench_registry import Plugin

SECTIONS = ("method", "train")
ROWS_LOOKED_AT = 100


class NoisyLabelClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that trains any method on feature vectors, as `protocol=probe` does.

    `method` is a name or a `Method` class. `settings` are words under `method.` and `train.`, as text or a dict. After
    `fit`, `label_quality_` says for each training row how far its label is trusted, from 0 to 1.

    With `class_weight="balanced"` all classes count alike. None predicts them as common as they are in training, and a
    dict from labels to weights multiplies those shares.
    """

    def __init__(
        self,
        method: str | type[Method] = DEFAULT_METHOD,
        *,
        settings: str | Mapping[str, Any] | None = None,
        class_weight: str | Mapping[Any, float] | None = BALANCED,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.settings = settings
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        *,
        is_checked: Any = None,
        checked_as: Any = None,
        label_before: Any = None,
    ) -> Self:
        """Rows with the same value in `groups` are related, and do not vouch for each other's labels.

        `is_checked` marks the rows whose label in `y` is known to be right. For those, `checked_as` may say "suspect"
        if they are no random sample, and `label_before` what the label was before the check.
        """
        _refuse_votes(y)
        X, y = validate_data(self, X, y, ensure_all_finite=False)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if not 2 <= (count := len(self.classes_)) <= MOST_CLASSES:
            raise ValueError(f"y has {count:,} class{'es' * (count > 1)}, and must have from 2 to {MOST_CLASSES:,}.")
        if groups is not None:
            check_consistent_length(y, groups := column_or_1d(groups))
        is_dict = isinstance(self.class_weight, Mapping)
        self._weights = compute_class_weight(self.class_weight, classes=self.classes_, y=y) if is_dict else 1
        experiment = self._experiment()
        checks = _checks(y, self.classes_, is_checked=is_checked, checked_as=checked_as, label_before=label_before)
        variant = _variant(_checked(X), labels, groups, checks, experiment.seed)
        cleaned = clean(experiment, variant, Inputs(variant))
        trainer = train_in_memory(experiment, cleaned.inputs.variant)
        table = cleaned.table_for(variant.train, trainer.examiner.sample_table())
        in_given_order = table["source_index"].argsort()
        self.label_quality_ = table["label_quality"][in_given_order]
        self.is_label_issue_ = table["is_label_issue"][in_given_order]
        self._words, self._file = (
            flatten(experiment.config()),
            packed(trainer.method, description(trainer, Inputs(variant))),
        )
        self._own_method = self.method if isinstance(self.method, type) else None
        self._rebuild()
        return self

    @torch.no_grad()
    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        names = list(getattr(self, "feature_names_in_", ()))
        if isinstance(X, pd.DataFrame) and names and set(X.columns) == set(names):
            X = X[names]
        parts = in_float32(_checked(validate_data(self, X, reset=False, ensure_all_finite=False)))
        chances = torch.cat([self._model(torch.tensor(part)).softmax(1) for _, part in parts]).numpy() * self._weights
        return chances / chances.sum(1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(1)
        return self.classes_[best]

    def __getstate__(self) -> dict[str, Any]:
        """The model travels as the bytes of its file, which later releases can read."""
        return {name: value for name, value in super().__getstate__().items() if name != "_model"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"class_weight": BALANCED, "_weights": 1} | state)  # as 0.2 stored none
        if "_file" in state:
            self._rebuild()

    def _rebuild(self) -> None:
        # In float64 a row's answer does not depend on the rows beside it.
        self._model = rebuild(self._words, Snapshot(self._file), self._own_method).double()

    def _experiment(self) -> Experiment:
        words = as_words([self.settings or {}], {})
        for key, value in words.items():
            if "." not in key or key.partition(".")[0] not in SECTIONS or key == "train.processes":
                raise UsageError(
                    f"{as_word(key, value)}: the estimator's settings are those under method. and train., for one "
                    "process. For others use lnlbench.run(dataset=(X, y), ...)."
                )
        state = self.random_state
        seed = int(state) if isinstance(state, Integral) else int(check_random_state(state).randint(2**31 - 1))
        dataset = Plugin("datasets", "vectors", "", kind=GivenVectors)
        words |= {"method": self.method, "dataset": dataset, "seed": seed}
        return resolve(with_class_weight(words, None if isinstance(self.class_weight, Mapping) else self.class_weight))


def _refuse_votes(y: Any) -> None:
    if any(np.size(row) > 1 for row in np.atleast_1d(np.asarray(y, object))[:ROWS_LOOKED_AT]):
        raise ValueError(
            "y should be a 1d array, with one label for each row. The estimator takes no votes: for those use "
            "lnlbench.fit(dataset=(X, votes)) or lnlbench.audit(X, votes)."
        )


def _checked(X: np.ndarray) -> np.ndarray:
    """scikit-learn's callers expect a ValueError, and its own would not name the row."""
    try:
        return vector_table(X, "X")
    except LnlbenchError as error:
        raise ValueError(f"{error} NaN and infinity are not accepted.") from None


def _numbered(groups: np.ndarray) -> np.ndarray:
    """A row whose group is missing is a group of its own."""
    numbers = pd.factorize(groups)[0]
    return np.where(numbers < 0, len(numbers) + np.arange(len(numbers)), numbers).astype(np.uint64)


def _checks(y: np.ndarray, classes: np.ndarray, **given: Any) -> dict[str, Any]:
    """The fields of a `Split`."""
    given = {role: values for role, values in given.items() if values is not None}
    check_consistent_length(y, *given.values())
    columns = given_columns(given | {"classes": classes}, "The given checks")
    try:
        cells = {role: columns.texts(role) for role in given}
        if (check := check_of(cells, columns.row)) is None:
            return {}
    except LnlbenchError as error:
        raise ValueError(str(error)) from None
    number_of = {name: number for number, name in enumerate(columns.texts("classes"))}
    before = classes_before(cells.get(LABEL_BEFORE, [""] * len(y)), number_of)
    return {"check": check, "label_before": np.where(check == UNCHECKED, UNKNOWN, before)}


def _variant(
    table: np.ndarray, labels: np.ndarray, groups: np.ndarray | None, checks: dict[str, Any], seed: int
) -> Variant:
    vectors, names = Vectors.of(table), tuple(map(str, range(labels.max() + 1)))
    train = Split(vectors, labels.astype(np.int64), None, vectors.rows, names, content=vectors.content, **checks)
    if groups is not None:
        train = replace(train, group=_numbered(groups))
    return Variant("vectors", "", in_holding_order(with_relatives(train), seed), None, False, {})
