import numpy as np
import pytest

import lnlbench
from lnlbench.core.config.words import parse_words
from lnlbench.own_data.findings.judges import by_features
from tests.inference.photos import PIXELS, PROBE, command, photos, trained
from tests.vectors.blobs import BRIEF, blobs

X, Y, TRUTH = blobs(80, wrong=0.3)


def run(*words, **settings):
    return lnlbench.run(BRIEF, *words, dataset=(X, Y), progress=False, **settings)


def test_an_automatic_noise_rate_is_the_audits_and_no_privilege():
    auto = run("method=co-teaching method.noise_rate=auto")
    rate = auto.result["chosen"]["noise_rate"]
    assert rate == pytest.approx((Y != TRUTH).mean(), abs=0.04) and auto.result["privileged"] == []
    stated = run("method=co-teaching", {"method.noise_rate": rate})
    assert stated.result["privileged"] == ["noise_rate"] and stated.samples().equals(auto.samples())
    assert run("method=cbs method.noise_rate=auto").result["chosen"]["noise_rate"] == rate
    with pytest.raises(lnlbench.UsageError, match="Allowed: auto, or at least 0 and below 1"):
        run("method=co-teaching method.noise_rate=1.5")


def test_on_the_pixel_track_the_audit_uses_its_own_encoder():
    folder = trained(PIXELS, "method=co-teaching method.noise_rate=auto", path=photos("photos"))
    assert lnlbench.load_results(folder).privileged[0] in ("", [], ())
    assert "privileged leaves out" not in command("verify", folder).output


def test_relabelling_never_touches_the_labels_that_are_scored():
    plain, cleaned = run("method=linear"), run("method=linear train.cleaning=relabel")
    assert cleaned.result["dataset"] == plain.result["dataset"] and cleaned.accuracy < 90
    assert cleaned.result["protocol_id"] != plain.result["protocol_id"]
    samples = cleaned.samples()
    assert np.array_equal(samples.given_label, plain.samples().given_label)
    assert (samples.is_label_issue == (Y != TRUTH)[samples.source_index]).mean() > 0.95


def test_cleaning_and_the_audit_take_the_labels_that_are_on_offer():
    data = "dataset=digits subset.train=90 subset.test=20 noise=symmetric noise.rate=0.5"
    truth = lnlbench.load_data(data)["train"]["true_label"]
    cleaned = lnlbench.run(data, PROBE, "method=linear train.cleaning=set-aside checked.size=90", progress=False)
    assert cleaned.samples().given_label.tolist() == list(truth) and cleaned.result["privileged"] == ["checked_labels"]
    assert cleaned.result["dataset"]["wrong_rate"] > 0.3 and command("verify", cleaned.folder).exit_code == 0
    assert by_features(parse_words(f"{data} checked.size=90".split()), lambda *_: None).variant.wrong_rate == 0
