import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from mm_experiments import InputError
from mm_experiments.engines import ENGINES, open_engine

ROOT = Path(__file__).resolve().parents[1]


def pytest_configure():
    # Run in the background or under nohup, the processes that tests start would inherit these as ignored.
    for number in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def require(engine):
    try:
        open_engine(engine)
    except InputError as error:
        (pytest.fail if os.environ.get("MM_REQUIRE_ENGINES") else pytest.skip)(str(error))
    return engine


@pytest.fixture(scope="session", params=ENGINES)
def engine(request):
    """Runs the test on each engine."""
    return require(request.param)


@pytest.fixture(scope="session")
def gazebo():
    return require("gazebo")


@pytest.fixture(scope="session")
def mujoco():
    return require("mujoco")


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the contract and the recordings are not part of the project, and ../shared is absent")
    return folder


@pytest.fixture
def command(tmp_path):
    """Runs the mm command in an empty folder."""

    def call(*arguments):
        words = [sys.executable, "-m", "mm_experiments", *map(str, arguments)]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    return call


@pytest.fixture
def ros(tmp_path):
    """A plain rclpy node, in a domain that no other test is using, which can start mm's nodes there."""
    try:
        from outsider import Outsider
    except ImportError as error:
        (pytest.fail if os.environ.get("MM_REQUIRE_ENGINES") else pytest.skip)(f"rclpy is not installed: {error}")
    with socket.socket(socket.AF_UNIX) as claim:
        # These domains' ports are outside Linux's ephemeral range. The kernel frees a claim when its test ends.
        domain = next(one for one in range(215, 233) if _claims(claim, one))
        outsider = Outsider(domain, tmp_path)
        yield outsider
        outsider.close()


def _claims(claim, domain):
    try:
        claim.bind(f"\0mm-test-domain-{domain}")
    except OSError:
        return False
    return True
