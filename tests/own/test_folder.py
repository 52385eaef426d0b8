import shutil
from pathlib import Path

import pytest

import lnlbench
from lnlbench import LnlbenchError
from lnlbench.core.config.resolve import resolve
from lnlbench.core.views import files
from tests.own.photos import pets, put, reading, sizes, variant

PHOTOS = "dataset=folder dataset.path=photos"


def test_flat_class_folders_get_a_noisy_test_split_and_no_rates():
    pets("photos")
    data = variant(PHOTOS)
    assert (len(data.train), sorted(data.tests["test"].label), data.test_is_noisy) == (18, [0, 1], True)
    assert [path[:3] for path in data.train.path] == [data.train.class_names[label] for label in data.train.label]
    assert data.wrong_rate is None
    assert variant(f"{PHOTOS} dataset.clean=true noise=symmetric noise.rate=0.5").wrong_rate == 0.5


def test_strays_wrappers_and_spellings_change_nothing():
    put("clean", "caf\u00e9/1.png", "caf\u00e9/2.png", "cafz/3.png", "cafz/deep/4.png")
    put("messy/unpacked", "cafe\u0301/1.PNG", "cafe\u0301/2.Png", "cafz/3.png", "cafz/deep/4.png")
    put("messy", "__MACOSX/unpacked/cafz/3.png", "unpacked/cafz/._3.png", "unpacked/.thumbnails/1.png")
    for stray in (".DS_Store", "unpacked/cafz/Thumbs.db", "unpacked/notes.txt"):
        Path("messy", stray).write_text("stray")
    Path("messy/unpacked/cafz/loop").symlink_to("..")
    clean, messy = (variant(f"dataset=folder dataset.path={name}") for name in ("clean", "messy"))
    assert (messy.fingerprint, messy.train.class_names) == (clean.fingerprint, clean.train.class_names)


def test_split_folders_and_a_class_called_train():
    for name, each in (("Train", 3), ("val", 2), ("seg_test", 1)):
        pets(f"photos/{name}", each, seed=each)
    data = variant(PHOTOS)
    assert {name: len(split) for name, split in data.splits.items()} == {"train": 6, "validation": 4, "test": 2}
    put("vehicles", "bus/1.png", "bus/2.png", "train/1.png")
    assert variant("dataset=folder dataset.path=vehicles").train.class_names == ("bus", "train")


def test_numbered_classes_keep_their_numbers():
    put("photos", *(f"{number}/{n}.png" for number in range(11) for n in range(2)))
    assert variant(PHOTOS).train.class_names == tuple(map(str, range(11)))


def test_what_is_left_out_is_named():
    pets("photos/train")
    put("photos", "test/unlabelled.png", "train/cat/.draft.png", "train/nan/1.png")
    Path("photos/train/bird").mkdir()
    Path("photos/train/fox").symlink_to("../unmounted/fox")
    Path("photos/train/cat/self").symlink_to("self")
    Path("photos/train/dog/1.CR2").write_bytes(b"raw")
    Path("photos/train/dog/Thumbs.db").write_bytes(b"litter")
    rows, left_out = reading(PHOTOS)
    assert sizes(rows) == {"train": 20}
    assert sorted(left_out) == [
        "test/unlabelled.png: it lies in no class folder",
        "train/bird/: this class folder holds no image",
        "train/cat/.draft.png: it is hidden",
        "train/cat/self: it is a broken link to self",
        "train/dog/1.CR2: it is not in a known image format",
        "train/fox: it is a broken link to ../unmounted/fox",
        "train/nan/1.png: the name of its folder stands for no label",
    ]


def test_heic_files_and_images_without_an_extension_count():
    pets("photos", 1)
    Path("photos/cat/IMG_1.HEIC").touch()
    shutil.copy("photos/dog/00.png", "photos/dog/0a1b2c")
    Path("photos/dog/LICENSE").write_text("MIT")
    rows, left_out = reading(PHOTOS)
    assert [path for path, _ in rows["train"]] == ["cat/00.png", "cat/IMG_1.HEIC", "dog/00.png", "dog/0a1b2c"]
    assert left_out == ["dog/LICENSE: it is not in a known image format"]


def test_class_folders_are_spelled_as_labels_in_a_table_are():
    put("photos", "cat/1.png", "cat /2.png", "dog/3.png", "dog/4.png", "Dog/5.png")
    with pytest.raises(LnlbenchError, match="differ only in case: 'dog', 'Dog'"):
        reading(PHOTOS)
    rows, _ = reading(f"{PHOTOS} dataset.merge_case=true")
    assert sorted(label for _, label in rows["train"]) == ["cat"] * 2 + ["dog"] * 3


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("train/train/a/1 train/train/b/1 test/test/a/1", {"train": "a b", "test": "a"}),
        ("seg_train/x/a/1 seg_train/x/b/1 seg_test/x/b/1 seg_pred/x/1", {"train": "a b", "test": "b"}),
        ("train/a/2024/1 train/b/1 test/a/2024/1", {"train": "a b", "test": "a"}),
        ("train/train/a/1 train/train/b/1 test/test/1", {"train": "a b"}),
        ("bullet_train/1 bullet_train/2024/2 bus/1", {"train": "bullet_train bullet_train bus"}),
        ("preview data/a/1 data/b/1", {"train": "a b"}),
        ("bullet_train/1 test_tube/1", {"train": "bullet_train test_tube"}),
        ("train/bullet_train/x/1 train/test_tube/x/1", {"train": "bullet_train test_tube"}),
    ],
)
def test_splits_classes_and_wrappers_are_told_apart(names, expected):
    put("photos", *(f"{name}.png" for name in names.split()))
    assert {name: " ".join(label for _, label in rows) for name, rows in reading(PHOTOS)[0].items()} == expected


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("train/a/1 train/b/1 test/c/1", "test split has classes without a training sample: 'c'"),
        ("train/a/1 train/b/1 spare/a/1", "other folders of images: 'spare'"),
        ("train/a/1 val/a/1 valid/a/1", "two folders for one split"),
        ("val/a/1 test/a/1", "no training images"),
        ("a/1 a/2", "only the class 'a'"),
        ("1 2", "no class folder"),
        ("train_images/1 test_images/2", "no class folder"),
        ("bullet_train/2024/1 test_tube/2024/2", "may be splits or classes"),
        ("", "no such file or folder"),
    ],
)
def test_a_folder_that_cannot_be_used(names, message):
    put("photos", *(f"{name}.png" for name in names.split()))
    with pytest.raises(LnlbenchError, match=message):
        variant(PHOTOS)


def test_other_data_gets_another_id_and_recipe_and_a_copy_does_not():
    def experiment(path):
        return resolve({"method": "erm", "dataset": "folder", "dataset.path": path})

    pets("a/photos", suffix="bmp")
    pets("b/photos", suffix="bmp", seed=1)  # the same names and sizes
    shutil.copytree("a", "c")
    first, other, copy = (experiment(f"{home}/photos") for home in "abc")
    Path("c/photos/cat/00.bmp").rename("c/photos/dog/was-cat.bmp")
    edited = experiment("c/photos")
    assert first.id == copy.id
    assert len({e.id for e in (first, other, edited)}) == len({str(e.recipe) for e in (first, other, edited)}) == 3
    with pytest.raises(LnlbenchError, match="no longer that of"):
        variant(f"dataset=folder dataset.path=c/photos dataset.digest={copy.recipe.dataset.settings.digest}")


def test_a_pool_needs_no_classes():
    put("pool", *(f"{n}.png" for n in range(20)))
    assert variant("dataset=digits ood=folder ood.path=pool ood.rate=0.01").train.is_open_set.sum() == 12


@pytest.mark.parametrize("method", ["inlc", "dmm"])
def test_two_classes_are_learnt(method):
    pets("photos", 40)
    run = lnlbench.run(PHOTOS, "protocol=digits backbone=tiny-resnet train.epochs=6 train.batch_size=16", method=method)
    assert run.result["metrics"]["accuracy_last"] > 80
    assert run.result["metrics"]["noise_auroc"] is None


def test_heic_without_a_suffix_is_explained_where_its_decoder_is_missing(monkeypatch):
    def without_decoder(file):
        raise files.UnreadableImage(file, files.NO_HEIC_DECODER)

    pets("photos", each=1)
    Path("photos/cat/IMG_1").write_bytes(b"")
    monkeypatch.setattr(files, "opened", without_decoder)
    assert ("cat/IMG_1", "cat") in reading("dataset=folder dataset.path=photos")[0]["train"]
