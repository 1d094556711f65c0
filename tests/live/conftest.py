import pytest


@pytest.fixture(scope="session")
def rover(examples):
    return examples / "rover/rover.robot.yaml"
