import os
import socket

import pytest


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


@pytest.fixture(scope="session")
def rover(examples):
    return examples / "rover/rover.robot.yaml"
