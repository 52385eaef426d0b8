"""Made-up results, as runs write them."""

import json
from itertools import product

import numpy as np

from lnlbench.cli.app import app
from lnlbench.core.config.experiment import ValidationSettings
from lnlbench.core.config.tuning import TuningSettings
from lnlbench.core.config.words import fields_of, flatten
from lnlbench.core.contracts.protocol import TrainSettings
from lnlbench.core.results.matching import recipe_words
from lnlbench_plugins.protocols.affordable import Digits

NOISY = "dataset=digits noise=symmetric noise.rate=0.2"
HOSTILE = r"=[x](y) <b>|*_&%$#{}~^\end{table}--`</script>"


def origin(code=None, **raised):
    revisions = {"method": 1, "dataset": 1, "engine": 1} | raised
    return {"revisions": revisions, "code": {"method": code} if code else {}, "fingerprint": "0"}


def report(method, accuracy, seed=0, recipe="dataset=digits", metrics=None, **changes):
    """Without an accuracy, that of a failed run."""
    words = recipe_words(recipe)
    config = {
        "method": {"name": method, **changes.get("variant", {})},
        **{
            key: {"name": words[key], **fields_of(words, key)} if key in words else None for key in ("dataset", "noise")
        },
        "protocol": {"name": "digits"},
        "backbone": {"name": "small_resnet", "pretrained": False},
        "train": TrainSettings(**fields_of(flatten(Digits.words), "train")).model_dump(mode="json"),
        "validation": ValidationSettings().model_dump(),
        "seed": seed,
    }
    outcome = {"metrics": {"accuracy": accuracy, **(metrics or {})}, "cost": {"seconds": 2 + len(method)}}
    return {
        "format": 2,
        "config": config,
        "dataset": {"name": words["dataset"], "recipe": recipe, "fingerprint": str(seed)},
        "protocol_id": "x",
        "training_id": "x",
        "variant": {},
        "privileged": [],
        "origin": origin(),
        **(outcome if accuracy else {}),
        **changes,
    }


def report_of(experiment, accuracy=50):
    """With the config, recipe and ids that a run of this experiment would record."""
    made = report("", accuracy, config=experiment.config(), protocol_id=experiment.protocol_id)
    made["dataset"] |= {"name": experiment.recipe.dataset.name, "recipe": str(experiment.recipe)}
    return made | {"variant": experiment.row_settings, "training_id": experiment.training_id}


def scored(method, recalls, counts, seed=0, recipe="dataset=digits"):
    metrics = {"balanced": float(np.mean(recalls)), "per_class": recalls}
    made = report(method, float(np.average(recalls, weights=counts)), seed, recipe, metrics)
    made["dataset"] |= {"test_size": sum(counts), "test_counts": counts}
    return made


def on_probe(*arguments, **changes):
    made = report(*arguments, protocol_id="probe", **changes)
    made["config"] |= {"encoder": "some_vit", "backbone": {"name": "mlp"}}
    return made


def tuned(made, rate=0.01, **chosen):
    """The same run as the outcome of a search, which chose these settings of the method."""
    config = made["config"]
    searched = (*(f"method.{name}" for name in chosen), "train.lr")
    facts = {"trials": 12, "runs": 21, "seconds": 300, "labels": "noisy", "chosen": "0"}
    config["tuning"] = TuningSettings(searched=searched, protocol_lr=config["train"]["lr"], **facts).model_dump()
    config["method"] |= chosen
    config["train"]["lr"] = rate
    return made | {"variant": chosen}


def searched():
    """ERM and GCE, each also tuned, in two tasks. Only GCE's search under noise changes anything."""
    reports = []
    for recipe, seed in product(("dataset=digits", NOISY), range(3)):
        for method, score, defaults in (("erm", 60, {}), ("gce", 50, {"q": 0.7})):
            default, again = (report(method, score + seed, seed, recipe) for _ in range(2))
            default["config"]["method"] |= defaults
            if defaults and recipe == NOISY:
                reports += [default, tuned(report(method, 54 + 2 * seed, seed, recipe), q=0.34567)]
            else:
                reports += [default, tuned(again, rate=again["config"]["train"]["lr"])]
    return reports


def both_tracks(folder):
    """Each track has another winner, and the probe track a newer revision of one method."""
    pixels = [report(name, score, recipe=r) for r in ("dataset=digits", NOISY) for name, score in (("a", 9), ("b", 8))]
    probe = [on_probe("a", 1, recipe=r, origin=origin(method=2)) for r in ("dataset=digits", NOISY)]
    return write(folder, [*pixels, *probe, *(on_probe("b", 2, recipe=r) for r in ("dataset=digits", NOISY))])


def write(folder, reports, history=()):
    for number, content in enumerate(reports):
        run = folder / "data" / "method" / str(number)
        run.mkdir(parents=True)
        (run / ("result.json" if "metrics" in content else "failed.json")).write_text(json.dumps(content))
        (run / "history.jsonl").write_text("".join(json.dumps(line) + "\n" for line in history))
    return folder


def leaderboard(capsys, *arguments):
    """What the command prints."""
    app(["leaderboard", *map(str, arguments)], standalone_mode=False)
    return capsys.readouterr()


def document(capsys, *arguments):
    return json.loads(leaderboard(capsys, *arguments, "--format", "json").out)


def labels(capsys, *arguments):
    return [[row["label"] for row in setting["rows"]] for setting in document(capsys, *arguments)["settings"]]
