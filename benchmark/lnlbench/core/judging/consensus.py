"""Where samples have votes: what each one truly is, and so what each voter says of each class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from lnlbench.core.contracts.votes import Votes


@dataclass(frozen=True)
class Consensus:
    label: np.ndarray
    """The likeliest class of each row, from its votes, its voters and its features."""
    confidence: np.ndarray
    """The chance of that class."""
    votes: Votes
    voter: np.ndarray
    said: np.ndarray
    """With `voter`, each pair of a voter and a label that occurs."""
    truths: np.ndarray
    """(pairs, classes): how many of those votes are expected to be on samples of each class."""

    @classmethod
    def of(cls, votes: Votes, posterior: np.ndarray, case: np.ndarray, present: np.ndarray) -> Self:
        """The `posterior` has a row for each `case` of the rows, and a column for each class that is `present`."""
        rows, pair, voter, said = (part.numpy() for part in votes.pairs())
        cases_of_pair = csr_array((np.ones(len(pair)), (pair, case[rows])), (len(voter), len(posterior)))
        truths = np.zeros((len(voter), votes.num_classes))
        truths[:, present] = cases_of_pair @ posterior
        label, confidence = present[posterior.argmax(1)], posterior.max(1).clip(max=1)
        return cls(label[case], confidence[case], votes, voter, said, truths)
