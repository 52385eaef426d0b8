"""What each column of a user's table is for, by its heading and its values. Every reader asks here."""

import re
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence

from lnlbench.core.contracts.settings import AUTO
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.readers.group_names import NO_GROUP, group_numbers, is_written
from lnlbench.core.readers.settings import GroupSettings, VoteSettings
from lnlbench.core.readers.sheets import find, heading_key
from lnlbench.toolkit.split_names import flagged_split, qualifier, split_named, words_of
from lnlbench.toolkit.votes import VOTERS
from lnlbench.toolkit.wording import listed

TRUTH = "true_label"
IS_CHECKED, CHECKED_AS, LABEL_BEFORE = CHECK_ROLES = "is_checked", "checked_as", "label_before"
CHECKED_LABEL = "checked_label"
"""Where a table states the checked label apart from the given one, as it must beside votes."""
MARK_ROLES = (*CHECK_ROLES, CHECKED_LABEL)
RANDOM, SUSPECT = "random", "suspect"
"""The values of `checked_as`."""
UNNAMED = "array"
"""The name of an array that is all that its file holds."""
HEADINGS = {
    "image": (
        *("path", "image_path", "file_path", "file_name", "file", "image", "image_name", "img"),
        *("img_path", "fname", "paths", "files", "images", "image_id"),
    ),
    "text": ("text", "texts", "sentence", "utterance", "tweet", "review"),
    "vectors": ("features", "embeddings", "embedding", "vectors", "vector", "feature", "x"),
    "label": ("label", "class", "class_name", "category", "target", "labels", "classes", "class_id"),
    TRUTH: (TRUTH, "true_labels"),
    **{role: (role,) for role in MARK_ROLES},
    "id": ("id", "ids", "path"),
    "index": ("index", "indices", "idx", "source_index"),
    "split": ("split",),
    "annotator": (
        *("annotator", "annotator_id", "annotator_name", "worker", "worker_id", "assignment:worker_id", "rater"),
        *("rater_id", "labeler", "labeler_id", "labeller", "labeller_id", "coder", "voter", "completed_by"),
    ),
    "sample": ("task_id", "task", "item_id", "item", "sample_id", "sample", "unit_id", "id", "ids", "path"),
    "votes": ("votes", "annotations", "answers"),
}
"""The usual ones for each role, best first."""
ABOUT_THE_LABEL = {role: HEADINGS[role] for role in (TRUTH, *MARK_ROLES)}
"""The columns that every reader takes along with the labels, wherever it finds them."""
ARRAY_LABELS = (*HEADINGS["label"], "y", UNNAMED)

PERHAPS_SPLITS = {"subset", "partition", "phase", "usage", "fold", "set", "dataset"}
MOST_SPLIT_VALUES = 8

THINGS = "group|groups|patient|lesion|video|clip|scene|burst|slide|specimen|speaker|participant|recording|individual"
THINGS_WITH_AN_ID = (
    "subject|case|study|studyinstance|series|seriesinstance|scan|exam|visit|session|sequence|seq|track|person|user"
    "|customer|author|writer|household|animal|product|document|doc|conversation|image|photo"
)
"""On their own these are as often a property: the subject of a letter, the kind of animal."""
MOST_KINDS = 8
"""With no more values than this, `group` or `lesion` may be a kind, such as 'control', rather than an identity."""

_is_thing = re.compile(THINGS).fullmatch
_is_id_of_a_thing = re.compile(
    f"({THINGS}|{THINGS_WITH_AN_ID})(ids?|uid|uuid|no|nr|num|number)|({THINGS})(name|key)"
).fullmatch
_is_index = re.compile(r"|#|index|idx|row(id|names|num|number)?|unnamed:\d+|(index)?level\d|sourceindex").fullmatch
_is_id = re.compile(r"(?i:(\A|[\W_])(id|uid|uuid|guid)\Z|\Aid[\W_]|\A(no|nr)\.?\Z)|[a-z](Id|ID)\Z").search
_is_an_annotator = re.compile(
    r"(annotator|annotation|worker|rater|labell?er|coder|voter?|judge|expert)([\W_]*\d+|[\W_]+[a-z])", re.I
).fullmatch
_is_an_answer = re.compile(r"(label|answer|response)\d+").fullmatch


def is_index(heading: str) -> bool:
    """Whether it is what pandas or R write above the rows' numbers."""
    return bool(_is_index(heading_key(heading)))


def is_id(heading: str) -> bool:
    return bool(_is_id(heading.strip()) or _is_id_of_a_thing(heading_key(heading)))


def may_list_votes(heading: str) -> bool:
    return heading_key(heading) in (*HEADINGS["votes"], VOTERS)


def asked_for(word: str, name: str, headings: Collection[str], place: object) -> str:
    """The column that the setting `word` names."""
    if (heading := find([name], headings)) is None:
        raise UsageError(f"{word}={name}: {place} has the columns {listed(headings)}.")
    return heading


def about_the_label(headings: Collection[str], label: str | None = None) -> dict[str, str]:
    """The heading for each role. If one such as `label_before` serves as the `label`, the checks are not about it."""
    roles = (TRUTH,) if label and find(MARK_ROLES, [label]) else ABOUT_THE_LABEL
    return {role: heading for role in roles if (heading := find(HEADINGS[role], headings))}


def label_column(headings: Collection[str], asked: str | None, is_among_features: bool, place: object) -> str:
    """Beside vectors. Among features, a `category` may be one of them, and a `y` beside an `x` is."""
    if asked or not is_among_features or find(["label"], headings):
        candidates = [find([asked] if asked else ARRAY_LABELS, headings)]
    else:
        candidates = [find([name], headings) for name in (*HEADINGS["label"], *["y"] * (not find(["x"], headings)))]
    if len(found := list(filter(None, candidates))) > 1:
        raise LnlbenchError(f"{place}: {listed(found)} may hold the labels. Name one with dataset.label_column=.")
    if not found:
        raise LnlbenchError(
            f"{place} has no '{asked or 'label'}', only {listed(headings)}. "
            "Name the labels with dataset.label_column=, or their file with dataset.labels=."
        )
    return found[0]


def usual_annotators(headings: Collection[str]) -> list[str]:
    """Two or more such as `rater_1`. Beside `label_1`, those would hold people's names."""
    found = [heading for heading in headings if _is_an_annotator(heading.strip())]
    return found if len(found) > 1 and not any(_is_an_answer(heading_key(name)) for name in headings) else []


def first_of_votes(headings: Collection[str], settings: object) -> str | None:
    """A column that stands for the labels in a table that has only votes."""
    asked = settings.vote_columns if isinstance(settings, VoteSettings) else ()
    return find([*asked, *HEADINGS["votes"], *usual_annotators(headings)], headings)


def annotators_columns(
    headings: Collection[str], label: str | None, settings: VoteSettings, place: object
) -> list[str]:
    """One for each annotator: those that were asked for, or else the usual ones, unless another has the labels."""
    if asked := [asked_for("dataset.vote_columns", name, headings, place) for name in settings.vote_columns]:
        return list(dict.fromkeys(asked))
    usual = usual_annotators(headings)
    return usual if label in (None, *usual) and not getattr(settings, "label_column", None) else []


def annotator_column(
    headings: Collection[str],
    cells_of: Callable[[str], Sequence[str]],
    samples: Callable[[], Sequence[Hashable]],
    settings: object,
    place: object,
) -> str | None:
    """The column that was asked for, or else a usual one, if a sample has rows of two annotators.

    `samples` gives for each row what those of one sample share.
    """
    if not isinstance(settings, VoteSettings) or settings.annotator_column is None:
        return None
    if settings.annotator_column != AUTO:
        return asked_for("dataset.annotator_column", settings.annotator_column, headings, place)
    if not (heading := find(HEADINGS["annotator"], headings)) or getattr(settings, "keep_repeats", False):
        return None
    return heading if len(set(zip(keys := samples(), cells_of(heading), strict=True))) > len(set(keys)) else None


def sample_column(headings: Collection[str], cells_of: Callable[[str], Sequence[str]]) -> str | None:
    """In a table with a row for each vote, the id that is repeated. One that is not belongs to the votes."""
    usual = filter(None, (find([name], headings) for name in HEADINGS["sample"]))
    return next((name for name in usual if len(set(cells := cells_of(name))) < len(cells)), None)


def split_column(columns: Mapping[str, Sequence[str]], asked: str | None, place: object) -> str | None:
    """The column that was asked for, or the one headed `split`, or else the one whose values name splits."""
    if (
        headed := asked_for("dataset.split_column", asked, columns, place)
        if asked
        else find(HEADINGS["split"], columns)
    ):
        return headed
    found = [heading for heading, cells in columns.items() if _names_splits(heading, set(cells))]
    # `is_valid` marks validation rows in some tables, and sound rows in others.
    if len(found) > 1 or any("valid" in words_of(heading) for heading in found):
        raise LnlbenchError(
            f"{place}: {listed(found)} may say which rows are held out. "
            "Name the column that does with dataset.split_column=, or delete those that do not."
        )
    return found[0] if found else None


def _names_splits(heading: str, values: set[str]) -> bool:
    """Whether a column with this heading and these values may say which rows are held out."""
    if not 2 <= len(values) <= MOST_SPLIT_VALUES:
        return False
    plain = {split_named(value) for value in values if not qualifier(value)} - {None}
    if (plain and words_of(heading) <= PERHAPS_SPLITS) or (qualifier(heading) == {"is"} and split_named(heading)):
        return True
    if "train" in plain:
        return any(split_named(value) in ("validation", "test") for value in values)
    if plain and "" in values:
        return all(split_named(value) for value in values - {""})
    return flagged_split(heading, values) is not None


def group_column(
    headings: Collection[str],
    cells_of: Callable[[str], Sequence[str]],
    labels: Sequence[str],
    settings: object,
    place: object,
) -> str | None:
    """The column that was asked for, or else the one that plainly identifies groups. The rows are of all splits."""
    if not isinstance(settings, GroupSettings) or settings.group_column is None or settings.asked_pattern:
        return None
    if settings.asked_column:
        return asked_for("dataset.group_column", settings.asked_column, headings, place)
    likely = (name for name in headings if _is_id_of_a_thing(key := heading_key(name)) or _is_thing(key))
    found = [heading for heading in likely if _divides(cells_of(heading), labels)]
    if len(found) > 1 or any(_may_be_a_kind(heading, cells_of(heading)) for heading in found):
        raise LnlbenchError(
            f"{place}: {listed(found)} may say which samples are related, as those of one patient are. Name the column "
            "of the widest such groups with dataset.group_column=, or add dataset.group_column=none if none does."
        )
    return found[0] if found else None


def _divides(cells: Sequence[str], labels: Sequence[str]) -> bool:
    """Whether some rows share a value, but neither all nor simply those of each class."""
    if all(map(is_written, cells)):
        return True
    rows = [row for row in zip(group_numbers(cells).tolist(), labels, strict=True) if row[0] != NO_GROUP]
    groups = len({number for number, _ in rows})
    return 1 < groups < len(rows) and not groups == len(set(rows)) == len({label for _, label in rows})


def _may_be_a_kind(heading: str, cells: Sequence[str]) -> bool:
    is_named_so = _is_id_of_a_thing(heading_key(heading))
    return not is_named_so and len(set(cells)) <= MOST_KINDS and not all(map(is_written, cells))
