import json
from pathlib import Path

import pytest

import lnlbench
from tests.own.photos import say, variant
from tests.released.stored import ARCHIVES


@pytest.mark.parametrize("release", ARCHIVES)
@pytest.mark.parametrize("name", ["digits", "photos"])
def test_an_export_is_the_data_that_it_was_and_can_be_trained_on_and_exported_again(release, name, take):
    take(release, "exports")
    words = f"dataset=hf dataset.path=exports/{name}"
    then = json.loads(Path("exports", name, "lnlbench.json").read_text())["dataset"]
    now = lnlbench.run(words, "method=erm protocol=digits backbone=tiny-resnet train.epochs=1").result["dataset"]
    for fact in ("fingerprint", "train_size", "test_size", "test_is_noisy", "class_counts", "wrong_rate"):
        assert now[fact] == then[fact]
    say(f"data export {words} --output again")
    assert variant("dataset=hf dataset.path=again").fingerprint == then["fingerprint"]
