"""Random actions in every view. After each, the page and its table agree with a plain model of the review."""

import csv
import io
import random
import shutil
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import takewhile

from playwright.sync_api import expect

from lnlbench.own_data.findings.spot_check import estimate
from tests.findings.albums import CLASSES, WRONG, audit, messy_album, read_back
from tests.findings.reviewing import press

SEED, ACTIONS_IN_A_VIEW = 0, 9
OF_COPIES = ("conflicts", "leaks", "copies")
TITLES = {"open": "Not reviewed", "changed": "Changed", "kept": "Kept", "removed": "Left out"}
READ_PAGE = """async () => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const texts = (selector, within) => all(selector, within).map((node) => node.textContent);
  let table;
  URL.createObjectURL = (blob) => (table = blob);
  HTMLAnchorElement.prototype.click = () => {};
  document.querySelector("#download").click();
  return {
    view: document.querySelector("#views [aria-pressed=true]").id.replace("view-", ""),
    counts: Object.fromEntries(all("#views button").map((tab) => [tab.id, texts(".count", tab)[0]])),
    cards: all(".suspect").map((card) => ({
      shown: all(".picture", card).map((picture) => picture.ariaLabel.replace("Enlarge ", "")),
      outcomes: texts(".outcome", card),
      state: card.dataset.state,
    })),
    focus: all(".suspect").indexOf(document.activeElement),
    options: texts("#state option").slice(1),
    search: document.querySelector("#search").value,
    progress: texts("#progress")[0],
    estimate: texts("#estimate")[0],
    warning: texts("#warning")[0],
    canAcceptAll: document.querySelector("#accept-all").checkVisibility(),
    table: await table.text(),
  };
}"""


def rows_of(table):
    return [{name: cell.removeprefix("'") for name, cell in row.items()} for row in csv.DictReader(io.StringIO(table))]


@dataclass
class File:
    given: str
    offered: str | None
    came_as: str
    """How it was checked before this audit."""
    label: str | None
    before: str | None
    """Only a checked file has one."""
    was_drawn: bool
    is_out: bool = False
    is_wanted: bool = False
    is_decided: bool = field(default=False, compare=False)

    @property
    def outcome(self):
        if self.is_out:
            return "Left out"
        if self.label is None:
            return "Stays" if self.is_wanted else ""
        if not self.is_decided:
            return "Checked"
        return "Kept" if self.label == self.given else f"Changed to {self.label}"


class Model:
    """A card is a list of paths. Each method that decides sets the state of its files, whatever it was before."""

    def __init__(self, rows):
        self.files, self.past = {}, []
        for row in rows:
            is_junk = "True" in (row["is_outlier_issue"], row["is_low_information_issue"])
            given, offered, way = row["given_label"], None if is_junk else row["suggested_label"], row.get("checked_as")
            check = (given, row["label_before"]) if way else (None, None)
            self.files[row["path"]] = File(given, offered, way, *check, was_drawn=way == "random")
        self.start, self.order = deepcopy(self.files), []

    def staying(self, card):
        return [self.files[path] for path in card if not self.files[path].is_out]

    def concerned(self, card):
        return self.staying(card) or [self.files[path] for path in card]

    def checked(self, card):
        """The file that stands for a card of the spot check."""
        paths = [path for path in card if self.files[path].before and not self.files[path].is_out]
        return min(paths, key=lambda path: self.files[path].came_as != "random", default=None)

    def relabel(self, card, label, view):
        """A `view` of None means that it is done in bulk."""
        for file in self.concerned(card):
            file.label, file.is_out, file.is_decided = label, False, True
            file.before, file.was_drawn = view and (file.before or file.given), file.was_drawn or view == "spot"

    def keep(self, card, keepers, view=None):
        for path in card:
            file = self.files[path]
            file.is_wanted, file.is_out, file.is_decided = path in keepers, path not in keepers, True
            file.was_drawn |= view == "spot"

    def clear(self, card):
        self.files |= {path: deepcopy(self.start[path]) for path in card}

    def key(self, key, card, view, has_copies=False):
        first = self.files[card[0]]
        if has_copies:
            self.keep(card, {"a": card[:1], "r": card, "x": []}[key])
        elif (key, view) == ("a", "spot"):
            return
        elif label := {"a": first.offered, "r": first.given, "x": None}[key]:
            self.relabel(card, label, view)
        else:
            self.keep(card, [], view)

    def spot_state(self, card):
        if path := self.checked(card):
            return self.state([path])
        return "open" if self.staying(card) else "removed"

    def counting(self):
        """The cards before the first open one, if the spot check has begun or ended, and those of earlier ones."""
        passed = list(takewhile(lambda card: self.spot_state(card) != "open", self.order))
        has_begun = passed == self.order or any(self.files[path].was_drawn for card in passed for path in card)
        earlier = [card for card in self.order if any(self.files[path].came_as == "random" for path in card)]
        return [card for card in self.order if card in earlier or (has_begun and card in passed)]

    def sample(self):
        return list(filter(None, map(self.checked, self.counting())))

    def state(self, card, has_copies=False):
        staying = self.staying(card)
        if has_copies and len(staying) > 1 and not all(file.is_wanted for file in staying):
            return "open"
        if not staying or has_copies:
            return "removed" if len(staying) < len(card) else "kept"
        if not all(file.label for file in staying):
            return "open"
        return "kept" if all(file.label == file.given for file in staying) else "changed"

    def table(self):
        sample, table = self.sample(), {}
        knew_spot_check = any(file.came_as == "random" for file in self.files.values())
        for path, file in self.files.items():
            unaided = file.given if knew_spot_check and file.label not in (None, file.given) else ""
            way = "" if not file.before else "random" if path in sample else file.came_as or "suspect"
            if not file.is_out:
                table[path] = file.label or file.given, str(bool(way)), way, file.before or unaided
        return table


class Session:
    def __init__(self, page, photos, folder):
        self.page, self.photos, self.random = page, photos, random.Random(SEED)
        self.model = Model(rows_of((folder / "issues.csv").read_text("utf-8-sig")))
        self.applied = read_back(folder / "corrected.csv", self.photos)
        cards = page.evaluate("DATA.views.map(view => [view.id, view.cards.map(x => x.map(at => files[at].name))])")
        self.findings = dict(cards)
        self.model.order = self.findings.pop("spot")
        self.check()

    def read(self):
        self.seen = self.page.evaluate(READ_PAGE)
        self.view = self.seen["view"]
        self.has_copies = self.view in OF_COPIES
        self.cards = [card["shown"] for card in self.seen["cards"]]
        if self.view not in (*OF_COPIES, "all", "decided"):
            listed = {card[0]: card for card in self.findings.get(self.view, self.model.order)}
            self.cards = [listed[path] for (path,) in self.cards]

    def check(self):
        self.read()
        model, seen = self.model, self.seen
        columns, rows = ("label", "is_checked", "checked_as", "label_before"), rows_of(seen["table"])
        table = {row["path"].removeprefix(f"{self.photos}/"): tuple(map(row.get, columns)) for row in rows}
        assert table == model.table()
        for card, shown in zip(self.cards, seen["cards"], strict=True):
            files = [model.files[path] for path in card] if self.has_copies else model.concerned(card)[:1]
            state, outcomes = model.state(card, self.has_copies), [file.outcome for file in files]
            if self.view == "spot":
                state = model.spot_state(card)
                outcomes = ["" if state == "open" else model.files[model.checked(card) or card[0]].outcome]
            assert (shown["state"], shown["outcomes"]) == (state, outcomes)
        self.check_estimate()
        states = {}
        for view, cards in self.findings.items():
            states[view] = Counter(model.state(card, view in OF_COPIES) for card in cards)
        assert all(seen["counts"][f"view-{view}"] == str(counts["open"]) for view, counts in states.items())
        states["all"] = Counter(model.state([path]) for path in model.files)
        states["decided"] = Counter(model.state([path]) for path, file in model.files.items() if file.is_decided)
        changed, removed = states["decided"]["changed"], states["decided"]["removed"]
        assert seen["progress"] == f"{states['decided'].total()} reviewed: {changed} changed, {removed} left out"
        if not seen["search"] and self.view != "spot":
            assert seen["options"] == [f"{title} ({states[self.view][state]})" for state, title in TITLES.items()]

    def check_estimate(self):
        model, counting, words = self.model, self.model.counting(), self.seen["estimate"]
        sample = [model.files[path] for path in model.sample()]
        assert self.seen["counts"]["view-spot"] == str([*map(model.spot_state, model.order)].count("open"))
        assert words.startswith(f"{len(sample)} checked at random")
        assert (f"{len(counting) - len(sample)} left out" in words) == (len(counting) > len(sample))
        if sample:
            wrong = sum(file.label != file.before for file in sample)
            assert "about {}% of all labels (95% interval: {} to {}%)".format(*estimate(wrong, len(sample))) in words
        is_early = any(model.files[path].was_drawn for card in model.order if card not in counting for path in card)
        assert ("first open card" in self.seen["warning"]) == is_early

    def review(self, view, actions):
        for action in self.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=actions):
            if self.view != view or not self.cards:
                self.page.click(f"#view-{view}")
                if view != "spot":
                    self.page.select_option("#state", "")
                self.check()
            if self.cards:
                self.act(action)

    def act(self, action):
        """In the spot check, mostly on the card whose turn it is."""
        model, before, at = self.model, deepcopy(self.model.files), self.random.randrange(len(self.cards))
        if self.view == "spot" and self.random.random() < 0.85:
            at = next((at for at, card in enumerate(self.cards) if model.spot_state(card) == "open"), at)
        focus = action(self, at)
        is_cleared = any(file.is_decided > model.files[path].is_decided for path, file in before.items())
        if action is not Session.undo and (model.files != before or is_cleared):
            model.past.append(before)
        elif action is not Session.undo:
            model.files = before
        self.check()
        assert focus in (None, self.seen["focus"])

    def card(self, at):
        return self.page.locator(".suspect").nth(at)

    def next_or_none(self, at):
        return at + 1 if at + 1 < len(self.cards) else -1

    def by_key(self, at):
        self.card(at).evaluate("card => { card.focus(); card.scrollIntoView({ block: 'center' }) }")
        press(self.page, key := self.random.choice("arx"))
        self.model.key(key, self.cards[at], self.view, self.has_copies)
        return at if (key, self.view) == ("a", "spot") else self.next_or_none(at)

    def by_button(self, at):
        card, key = self.cards[at], self.random.choice("rxo" if self.has_copies or self.view == "spot" else "rx")
        if key == "o" and self.view == "spot":
            label = self.random.choice([name for name in CLASSES if name != self.model.files[card[0]].given])
            self.card(at).locator(".accept", has_text=label).click()
            self.model.relabel(card, label, self.view)
        elif key == "o":
            self.card(at).locator(".member .choice").nth(member := self.random.randrange(len(card))).click()
            self.model.keep(card, [card[member]])
        else:
            self.card(at).locator({"r": ".reject", "x": ".remove"}[key]).click()
            self.model.key(key, card, self.view, self.has_copies)
        return self.next_or_none(at)

    def enlarged(self, at):
        member = self.random.randrange(len(self.cards[at])) if self.has_copies else 0
        card = [self.cards[at][member]] if self.has_copies else self.cards[at]
        self.card(at).locator(".picture").nth(member).click()
        match self.random.choice(["a", "r", "x", "type" if self.view == "spot" else "clear", "type"]):
            case "clear":
                self.page.click("#detail .clear")
                self.page.click("#detail-close")
                self.model.clear(card)
            case "type":
                label, letters = self.random.choice([*zip(CLASSES, ("sum", "alert", "it"), strict=True)])
                press(self.page, ["Enter", *letters, "Enter"])
                self.model.relabel(card, label, self.view)
            case key:
                press(self.page, [key, "Escape"])
                self.model.key(key, card, self.view)
        expect(self.page.locator("#detail")).to_be_hidden()

    def accept_all(self, _):
        def is_sure(card):
            are_checked = [bool(self.model.files[path].before) for path in card]
            if any(are_checked) and not (self.has_copies and are_checked[0]):
                return False
            if self.has_copies:
                return not self.model.files[card[0]].is_out and not self.applied.keys() & card[1:]
            file = self.model.files[card[0]]
            return {self.applied.get(path) for path in card} - {None} <= {file.offered} - {file.given}

        cards = self.cards if self.view in self.findings else []
        sure = [card for card in cards if self.model.state(card, self.has_copies) == "open" and is_sure(card)]
        assert self.seen["canAcceptAll"] == bool(sure)
        if sure:
            self.page.click("#accept-all")
        for card in sure:
            self.model.key("a", card, None, self.has_copies)

    def undo(self, _):
        press(self.page, "u")
        self.model.files = self.model.past.pop() if self.model.past else self.model.files

    def reload(self, _):
        self.page.reload()

    def start_over(self, _):
        if any(file.is_decided for file in self.model.files.values()):
            self.page.click("#reset")
            self.model.clear(list(self.model.files))


WEIGHTS = {
    Session.by_key: 6,
    Session.by_button: 4,
    Session.enlarged: 5,
    Session.undo: 3,
    Session.accept_all: 3,
    Session.reload: 1,
    Session.start_over: 0.5,
}


def test_the_page_and_its_table_follow_a_plain_model(reviewer, tmp_path):
    planted, red = messy_album(photos := tmp_path / "photos"), CLASSES[0]
    identical = {
        f"train/{red}/4.png": [f"test/{red}/twin.png", f"train/{red}/twin.png"],
        f"train/{next(iter(WRONG))}": [f"train/{red}/wrong twin.png"],
        planted["blank"]: [planted["blank"].replace("blank", "blank twin")],
    }
    for original, copies in identical.items():
        for copy in copies:
            shutil.copy(photos / original, photos / copy)
    audit("--apply")
    session = Session(page := reviewer.open(view=""), photos, tmp_path / "audit")
    assert session.view == "spot" and session.findings.keys() >= {"labels", *OF_COPIES, "blanks"}
    twins, drawn = [card for card in session.model.order if len(card) > 1], {card[0] for card in session.model.order}
    assert len(twins) == 3 and all(len({(photos / path).read_bytes() for path in card}) == 1 for card in twins)
    assert len(drawn) == 40 and not drawn & {planted["near"], planted["conflict"], f"train/{red}/3.png"}
    for view in ["spot", *session.findings, "all", "decided", "spot"]:
        session.review(view, ACTIONS_IN_A_VIEW)
    assert {way for _, _, way, _ in session.model.table().values()} == {"", "random", "suspect"}

    (tmp_path / "reviewed.csv").write_text(session.seen["table"], newline="")
    audit("corrections.path=reviewed.csv --apply --output again")
    page.evaluate("localStorage.clear()")
    later = Session(reviewer.open("again", view=""), photos, tmp_path / "again")
    assert later.model.table() == session.model.table()
    for view in ["spot", "all", "spot"]:
        later.review(view, ACTIONS_IN_A_VIEW)
