"""Carrying out one experiment: print it if it is finished, resume it if it was interrupted, or else start it.

All of a run's processes come through here. They train alike, and the main one alone touches the folder.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lnlbench.core.compute.devices import Devices
from lnlbench.core.config.experiment import Experiment, Recipe
from lnlbench.core.data.encoded import Inputs, inputs_for
from lnlbench.core.data.variant import Variant, build_variant
from lnlbench.core.engine.examiner import noise_metrics
from lnlbench.core.engine.handout import refuse_without_checks
from lnlbench.core.engine.trainer import Trainer
from lnlbench.core.errors import Diverged, LnlbenchError
from lnlbench.core.inputs.left_out import listed
from lnlbench.core.judging.inspection import Inspection
from lnlbench.core.results.folder import Report, RunFolder
from lnlbench.core.runs import provenance
from lnlbench.core.runs.checkpoints import Checkpoints
from lnlbench.core.runs.cleaning import Cleaned, clean
from lnlbench.core.runs.diagnostics import diagnostics_of
from lnlbench.core.runs.estimates import estimates_of
from lnlbench.core.runs.lock import holding
from lnlbench.core.runs.memory import explaining_exhaustion
from lnlbench.core.runs.observer import Observer
from lnlbench.core.runs.record import as_plain, header_of, trained_figures
from lnlbench.core.runs.tracking import tracking
from lnlbench.core.saving.model_file import description, write_model
from lnlbench.toolkit.files import write_json

Encode = Callable[[Experiment, Variant, Callable[[int, int], None]], Inputs]


@dataclass(frozen=True)
class Outcome:
    folder: Path
    result: dict[str, Any]
    was_finished: bool = False


def execute(
    experiment: Experiment,
    output: Path,
    force: bool = False,
    observer: Observer | None = None,
    track: Sequence[str] = (),
    *,
    build: Callable[[Recipe, int], Variant] = build_variant,
    encode: Encode = inputs_for,
    found: Inspection | None = None,
) -> Outcome:
    """In this process, and in the others of its group if a launcher started it. `found` saves a second audit."""
    devices = Devices(experiment.train)
    folder = RunFolder.of(experiment, output)
    if not (observer and devices.is_main):
        observer = Observer()
    from_timm = experiment.backbone.pretrained and not experiment.backbone.checkpoint
    pretrained = experiment.backbone_name if from_timm else experiment.encoder
    if pretrained and (force or not folder.is_finished):
        experiment.recipe.kind.fetch_weights(pretrained)
    with explaining_exhaustion(experiment), ExitStack() as held:
        variant = build(experiment.recipe, experiment.corruption_seed)
        origin = provenance.origin(experiment, variant.fingerprint)
        if devices.on_main(lambda: origin) != origin:
            raise LnlbenchError(f"Process {devices.rank} has other data or method code than the main process.")

        def stored() -> dict[str, Any] | None:
            return provenance.current_result(folder, experiment, variant.fingerprint) if folder.is_finished else None

        def finished() -> Outcome | None:
            result = None if force else devices.on_main(stored)
            return Outcome(folder.path, result, was_finished=True) if result else None

        if outcome := finished():
            return outcome
        refuse_without_checks(experiment, variant.train)
        variant.check_readable()  # in every process: one that waited for a long check would time out
        if variant.skipped:
            observer.note(f"Left out {len(variant.skipped):,} of the files and rows:\n{listed(variant.skipped)}")
        held.enter_context(devices.default_dtype())
        cleaned = clean(experiment, variant, encode(experiment, variant, observer.encoded), observer.encoded, found)
        trainer = Trainer(experiment, cleaned.inputs.variant, devices)
        run = _Run(experiment, variant, cleaned, trainer, devices, origin, output, folder, observer)
        devices.on_main(lambda: held.enter_context(holding(folder.path)))
        devices.on_main(folder.adopt_replacement)
        # Whoever held the folder until now may have finished the run.
        return finished() or Outcome(folder.path, run.carry_out(force, track if devices.is_main else ()))


@dataclass(frozen=True)
class _Run:
    experiment: Experiment
    variant: Variant
    """As it was given, before any encoder or audit."""
    cleaned: Cleaned
    trainer: Trainer
    devices: Devices
    origin: provenance.Origin
    output: Path
    folder: RunFolder
    observer: Observer

    def carry_out(self, force: bool, trackers: Sequence[str]) -> Report:
        trainer, observer, on_main = self.trainer, self.observer, self.devices.on_main
        header = header_of(self.experiment, self.variant, trainer, self.devices, self.origin)
        is_replacement = on_main(lambda: self._prepare(force))
        working = self.folder.replacement if is_replacement else self.folder
        checkpoints = Checkpoints(working, self.experiment, self.origin, description(trainer, self.cleaned.inputs))
        if on_main(lambda: self._open(working, checkpoints)):
            checkpoints.resume(trainer)
        done = len(trainer.record.history)
        chosen = {"chosen": as_plain(trainer.handout.context.ledger.chosen)}
        observer.started(self.experiment, header | chosen, self.folder.path, done, trainer.total_epochs)
        with tracking(trackers, header["config"], self.folder.path, self.output, done) as track:
            try:
                for line in trainer.epochs(lambda: observer.stepped(trainer.method.now.steps)):
                    on_main(lambda: checkpoints.save_epoch(trainer))
                    track(line, line["epoch"])
                    observer.finished_epoch(line)
                table = trainer.examiner.sample_table(beliefs := trainer.examiner.beliefs())
                found = diagnostics_of(trainer, beliefs, table["is_label_issue"])
            except Diverged as error:
                epoch = min(len(trainer.record.history) + 1, trainer.total_epochs)
                report = header | {"failure": {"epoch": epoch, "term": error.term}}
                on_main(lambda: write_json(working.failure, report))
                raise LnlbenchError(
                    f"Training diverged in epoch {epoch}: {error}. See {working.failure}; a lower train.lr may help."
                    + " The run that it was to replace is kept." * is_replacement
                ) from error
            result = on_main(lambda: self._finish(working, header, table, found))
            track({"final": result["metrics"]}, result["cost"]["epochs"])
        return result

    def _prepare(self, force: bool) -> bool:
        """Whether this run is to replace a finished one."""
        if force:
            self.folder.start_afresh()
        elif self.folder.is_being_replaced and self.folder.replacement.history.exists():
            self.observer.note(
                f"Going on with the run that --force began. To keep the earlier run, stop and delete "
                f"{self.folder.replacement.path}."
            )
        return self.folder.is_being_replaced

    def _open(self, working: RunFolder, checkpoints: Checkpoints) -> bool:
        """Whether there is a checkpoint to go on from."""
        resumes = checkpoints.recover(self.observer.note)
        working.start(self.experiment.config())
        self.cleaned.inputs.keep_encoder(working.encoder, self.output)
        return resumes

    def _finish(self, working: RunFolder, header: Report, own: dict[str, Any], diagnostics: dict[str, Any]) -> Report:
        trainer, train = self.trainer, self.variant.train.with_offer_taken()
        table = self.cleaned.table_for(train, own)
        result = header | trained_figures(trainer, noise_metrics(train, table), self.cleaned.chosen)
        write_model(working.model, trainer, self.cleaned.inputs, train, own["is_label_issue"])
        if estimates := estimates_of(trainer.method, train):
            write_json(working.estimates, estimates)
        working.write_diagnostics(diagnostics)
        working.finish(trainer.record.history, table, result)
        self.folder.adopt_replacement()
        return result
