import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from lnlbench import LnlbenchError, UsageError
from lnlbench.cli.app import app
from lnlbench.core.installation import diagnosis
from tests.registry.sites import GOOD, install  # noqa: F401


def say(*arguments, **environment):
    return CliRunner().invoke(app, arguments, prog_name="lnlbench", env=environment, catch_exceptions=False).stdout


@pytest.fixture
def acme(install):  # noqa: F811
    methods = {"fine": "acme:Mine", "erm": "acme:Mine", "needy": "acme_needy:Mine", "sly": "acme_sly:Mine"}
    files = {
        "acme.py": "print('hello')" + GOOD,
        "acme_needy.py": "import absent_library" + GOOD,
        "acme_sly.py": "1 / 0" + GOOD,
    }
    return install("acme", {"methods": methods}, files)


def lines(*arguments):
    return {line.split()[0]: line for line in say(*arguments).splitlines()}


@pytest.mark.parametrize("command", ["--help", "list"])
def test_help_and_list_import_nothing_heavy(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "lnlbench", command], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "numpy", "datasets", "pandas", "lnlbench_plugins"}


def test_reading_and_importing_give_the_same_list_of_built_ins():
    read, imported = (json.loads(say("list", "--json", *flags)) for flags in ([], ["--check"]))
    assert read == imported
    assert all(entry["summary"] and not entry["problem"] for entry in read if entry["distribution"] == "lnlbench")


def test_list_marks_broken_and_contested_plugins(acme):
    listed = lines("list", "methods")
    assert "A fine method. [acme 1.2]" in listed["fine"]
    assert "BROKEN" in listed["needy"]
    assert "also claimed by acme 1.2" in listed["lnlbench:erm"]
    assert "also claimed by lnlbench" in listed["acme:erm"]
    assert "BROKEN" not in listed["sly"] + listed["inlc"]


def test_list_keeps_what_a_check_found(acme):
    checked = {entry["address"]: entry for entry in json.loads(say("list", "method", "--check", "--json"))}
    assert "ZeroDivisionError" in checked["sly"]["problem"]
    assert "BROKEN: ZeroDivisionError" in lines("list", "methods")["sly"]


def test_show_gives_cause_and_distribution(acme):
    with pytest.raises(LnlbenchError, match=r"'sly' \(acme 1\.2\).*ZeroDivisionError.*acme_sly\.py, line 1"):
        say("show", "sly")


def test_show_explains_all_that_answer_to_a_name(acme):
    assert "Choose this one as acme:erm" in (text := say("show", "erm"))
    assert "Choose this one as lnlbench:erm" in text
    assert "inlc: method" in (text := say("show", "INLC"))
    assert "inlc: protocol" in text
    assert "Departures" in text


def test_show_takes_an_alias_or_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(GOOD.replace("Method", "Protocol"))
    assert say("show", "CE").startswith("erm: method")
    assert say("show", f"{tmp_path}/mine.py:Mine").startswith("mine.Mine: protocol")


@pytest.mark.parametrize(("arguments", "meant"), [(["show", "inlx"], "inlc"), (["list", "metods"], "methods")])
def test_a_typo_gets_the_nearest_match(arguments, meant):
    with pytest.raises(UsageError, match=f"Did you mean '{meant}'"):
        say(*arguments)


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("run method = inl", ["inlc", "inlc-plus"]),
        ("run seed = 1 imbalance = e", ["exp"]),
        ("run method=inl", ["method=inlc", "method=inlc-plus"]),
        ("sweep method = erm,inl", ["erm,inlc", "erm,inlc-plus"]),
        ("run seed = 1", []),
        ("show photo", ["photo-patches"]),
        ("list me", ["methods"]),
    ],
)
def test_bash_completes_plugin_names(words, offered):
    split = ["lnlbench", *words.split()]
    shell = {"_LNLBENCH_COMPLETE": "complete_bash", "COMP_WORDS": "\n".join(split), "COMP_CWORD": str(len(split) - 1)}
    assert say(**shell).split() == offered


def test_completion_offers_all_names_after_a_bare_equals_sign():
    bash = say(_LNLBENCH_COMPLETE="complete_bash", COMP_WORDS="lnlbench\nrun\nprotocol\n=", COMP_CWORD="3")
    assert {"quick", "small"} <= set(bash.split())
    assert "protocol=quick" in say(_LNLBENCH_COMPLETE="complete_zsh", _TYPER_COMPLETE_ARGS="lnlbench run protocol=")


def test_doctor_reports_the_machine(acme, tmp_path):
    (tmp_path / "uoft-cs/cifar10").mkdir(parents=True)
    report = json.loads(say("doctor", "--json", "-o", f"{tmp_path}/not/yet", LNLBENCH_DATA_DIR=str(tmp_path)))
    assert not any("FAILED" in facts for facts in report.values())
    assert report["versions"]["torch"][0].isdigit()
    assert "fast bf16" in report["devices"]["cpu"]
    assert report["data"]["cifar10"] == str(tmp_path / "uoft-cs/cifar10")
    assert "bundled" in report["data"]["digits"]
    assert "ZeroDivisionError" in report["plugins"]["method sly"]
    assert "also claimed" in report["plugins"]["method acme:erm"]
    assert f"GiB free at {tmp_path}" in report["disk"]["runs"]


def test_doctor_goes_on_after_a_section_fails(monkeypatch):
    monkeypatch.setattr(diagnosis, "_devices", lambda: 1 / 0)
    report = lines("doctor")
    assert "ZeroDivisionError" in report["FAILED"]
    assert "GiB free" in report["runs"]
