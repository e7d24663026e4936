"""Sweeps on real workers, which are killed midway: this machine's, and a Ray cluster's."""

import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import Mock

import psutil
import pytest

import graphbuilder
from graphbuilder import GraphbuilderError
from graphbuilder.project.edits import change_training
from graphbuilder.project.files import save_project
from graphbuilder.sweeping import cluster
from graphbuilder.sweeping.sweep import Sweep
from tests.browser.driver import free_port

TRIALS = 10


@pytest.fixture
def start(drawn, tmp_path):
    ranges = {"learning_rate": {"low": 1e-4, "high": 0.1}}
    save_project(change_training(drawn, ranges=ranges), tmp_path / "project.json")
    command = [sys.executable, "-m", "graphbuilder", "sweep", "project.json", "--out", "sweep"]
    started = []

    def start(*more, **options):
        arguments = [*command, "--trials", str(TRIALS), *more]
        started.append(psutil.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE, **options))
        return started[-1]

    yield start
    for process in started:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()
        process.stdout.close()


def until(condition):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def ended(sweep):
    return sweep.ledger.ended if sweep.ledger else []


def named(parent, word):
    found = []
    for child in parent.children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * (word in " ".join(child.cmdline()))
    return found


def assert_whole(sweep, rows):
    assert sorted(sweep.trials.trial) == list(range(1, TRIALS + 1))
    assert "failed" not in set(sweep.trials.state)
    assert len(graphbuilder.predict(sweep.best, rows)) == len(rows)


def test_it_outlives_a_worker_and_goes_on_after_it_is_killed_itself(start, rows, tmp_path):
    sweep, command = Sweep(tmp_path / "sweep"), start()
    until(lambda: named(command, "LokyProcess"))[0].kill()
    before, workers = until(lambda: ended(sweep)), command.children(recursive=True)
    command.kill()
    command.wait()
    until(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers))
    assert "interrupted" in sweep.status.message

    assert f"Ran {TRIALS} trials." in start().communicate()[0].decode()
    assert all(trial in ended(sweep) for trial in before)
    assert_whole(sweep, rows)


@contextmanager
def ray_cluster(scheme):
    """On the loopback address alone. Its folder is short, as sockets' paths have a limit."""
    with TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        # Without this file, Ray asks which cloud it is in, even with its statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0")
        variables = os.environ | {"HOME": home, "RAY_TMPDIR": home, "RAY_USAGE_STATS_ENABLED": "0"}
        variables |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
        variables["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        # With it, the head's process for a client sometimes dies as it is forked.
        variables["GRPC_ENABLE_FORK_SUPPORT"] = "0"
        command = [Path(sys.executable).with_name("ray"), "start", "--head", "--block"]
        ports = {"": free_port(), "ray://": free_port()}
        command += [f"--port={ports['']}", f"--ray-client-server-port={ports['ray://']}"]
        command += ["--node-ip-address=127.0.0.1"]
        command += ["--num-cpus=2", "--num-gpus=0", "--object-store-memory=100000000"]
        command += ["--disable-usage-stats", "--include-dashboard=false"]
        with Path(home, "log").open("w") as log:
            variables["PYTHONUNBUFFERED"] = "1"
            head = psutil.Popen(command, env=variables, cwd=home, stdout=log, stderr=log)
        try:
            until(lambda: "started" in Path(home, "log").read_text() or head.poll() is not None)
            assert head.poll() is None, Path(home, "log").read_text()
            yield head, f"{scheme}127.0.0.1:{ports[scheme]}", variables
        finally:
            for process in [*head.children(recursive=True), head] if head.poll() is None else ():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            head.wait()


def killed_in_a_trial(head):
    """Ray names a worker after its task. It is held still, so that the task cannot end first."""
    for worker in named(head, "deliver"):
        worker.suspend()
        if worker in named(head, "deliver"):
            worker.kill()
            return True
        worker.resume()
    return False


@pytest.mark.parametrize("scheme", ["", pytest.param("ray://", marks=pytest.mark.long)])
def test_on_ray_a_lost_worker_s_trial_is_run_again(scheme, start, rows, tmp_path):
    with ray_cluster(scheme) as (head, address, variables):
        sweep, command = Sweep(tmp_path / "sweep"), start("--ray", address, env=variables)
        until(lambda: sweep.ledger)
        # The workers have nothing but what is sent to them.
        (tmp_path / "rows.csv").unlink()
        until(lambda: ended(sweep))
        until(lambda: killed_in_a_trial(head))
        assert not named(command, "LokyProcess")
        command.communicate()
    assert command.returncode == 0
    assert_whole(sweep, rows)
    assert "lost" in " ".join(sweep.trials.message)


@pytest.mark.parametrize("address", ["127.0.0.1:{}", "ray://127.0.0.1:{}", "local"])
def test_an_address_with_no_cluster_is_refused_and_leaves_no_folder(address, drawn, tmp_path):
    with pytest.raises(GraphbuilderError, match="Cannot reach a Ray cluster"):
        graphbuilder.sweep(drawn, out=tmp_path / "sweep", ray=address.format(free_port()))
    assert not (tmp_path / "sweep").exists()


def test_a_connection_that_the_head_drops_is_made_again():
    ray = Mock(init=Mock(side_effect=[ConnectionAbortedError, None]))
    cluster._connect(ray, "auto")
    assert ray.init.call_count == 2
