import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

import lnlbench
from lnlbench import LnlbenchError
from tests.own.photos import pets, say, variant

PHOTOS = "dataset=folder dataset.path=photos dataset.test_size=0"


def stack(path, pages=7, **options):
    first, *others = map(
        Image.fromarray, np.random.default_rng(len(path)).integers(256, size=(pages, 8, 8, 3), dtype="u1")
    )
    first.save(path, save_all=True, append_images=others, **options)


@pytest.mark.parametrize("suffix", ["tif", "gif", "png", "webp"])
def test_a_file_of_several_pages_is_named_unless_its_first_is_asked_for(suffix):
    pets("photos", each=2)
    stack(f"photos/cat/stack.{suffix}")
    found = variant(PHOTOS)
    assert len(found.train) == 4 and len(found.skipped) == 1
    assert f"stack.{suffix}: it has 7 pages" in found.skipped[0] and "dataset.first_page=true" in found.skipped[0]
    assert len(variant(f"{PHOTOS} dataset.first_page=true").train) == 5


def test_a_thumbnail_or_a_depth_map_is_no_page():
    pets("photos", each=2)
    stack("photos/cat/phone.jpg", 2, format="MPO")
    with TiffImagePlugin.AppendingTiffWriter("photos/cat/scan.tif", new=True) as file:
        for is_reduced, side in enumerate((8, 4)):
            Image.new("RGB", (side, side), "red").save(file, "TIFF", tiffinfo={254: is_reduced})
            file.newFrame()
    assert variant(PHOTOS).skipped == ()


def test_nothing_but_stacks(tmp_path):
    for name in ("cat", "horse"):
        (tmp_path / "photos" / name).mkdir(parents=True)
        stack(f"photos/{name}/1.tif")
    with pytest.raises(LnlbenchError, match="first_page"):
        variant(PHOTOS)


def test_predict_names_the_files_of_which_it_saw_one_page(caplog):
    pets("photos", each=2)
    stack("stack.tif")
    run = lnlbench.run(PHOTOS, "method=erm protocol=small backbone=tiny-resnet train.epochs=1", progress=False)
    assert "stack.tif" in say(f"predict {run.folder} stack.tif photos/cat")
    assert "first page of 1 file: 'stack.tif'" in caplog.text
