"""Two processes that take one method after another. Starting them costs twice as much as their toy run."""

import multiprocessing
from multiprocessing.connection import wait

from lnlbench.core.config.resolve import resolve
from lnlbench.core.runs.series import set_up_process
from lnlbench.core.runs.spawning import start_process
from lnlbench.core.runs.team import environment_of
from lnlbench.core.runs.worker import settle_in
from lnlbench.testing.pair import RANKS, SECONDS_FOR_A_RUN
from lnlbench.testing.trial import finish, new_trainer


class StandingPair:
    """Stands in for the kit's `on_two_processes`. A process that fails prints its traceback, and both are replaced."""

    def __init__(self, folders):
        self._folders, self._processes = folders, {}

    def outcomes(self, experiment):
        if not self._processes:
            self._start()
        try:
            for pipe in self._processes:
                pipe.send(experiment.config())
            outcomes = {}
            while busy := self._processes.keys() - outcomes:
                ready = wait(busy, SECONDS_FOR_A_RUN)
                assert ready, "The run hung."
                outcomes |= {pipe: pipe.recv() for pipe in ready}
            return list(outcomes.values())
        except BaseException:
            self.stop()
            raise

    def stop(self):
        while self._processes:
            pipe, process = self._processes.popitem()
            process.kill()
            process.join()
            pipe.close()

    def _start(self):
        rendezvous = str(self._folders.mktemp("pair") / "rendezvous")
        for rank in RANKS:
            ours, theirs = multiprocessing.Pipe()
            with theirs:
                arguments = environment_of(rank, len(RANKS), 1, []), rendezvous, theirs
                self._processes[ours] = start_process(_take_runs, arguments, for_gpu=False)


def _take_runs(environment, rendezvous, parent):
    settle_in(environment)
    experiment = resolve(parent.recv())
    set_up_process(experiment, rendezvous)
    while True:
        with new_trainer(experiment) as trainer:
            parent.send(finish(trainer))
        experiment = resolve(parent.recv())
