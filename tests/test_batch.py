import numpy as np
import pytest

import mm_experiments as mm

TURNING = {"duration": 1.5, "cmd_vel": [{"t": 0, "v": 0.3, "w": 0.5}]}
VARIANTS = [{"robot.tire.friction": one} for one in np.linspace(0.2, 0.8, 4)] + [{"robot.links.turret.mass": 60}]


@pytest.mark.parametrize("workers", [1, 2, 3])
def test_each_result_is_that_of_a_single_run_whatever_the_number_of_workers(mujoco, workers):
    results = mm.batch("mr1", VARIANTS, overrides=TURNING, signals=["position", "tire_load"], workers=workers)
    assert len({result["position"][-1].tobytes() for result in results}) == len(VARIANTS)
    for variant, result in zip(VARIANTS, results, strict=True):
        alone = mm.run("mr1", engine=mujoco, overrides=TURNING | variant)
        assert list(result.signals) == ["time", "position", "tire_load"] and result.failure is None
        assert all(np.array_equal(values, alone[name]) for name, values in result.signals.items())


def test_failed_variants_give_their_cause_and_the_rest_finish(mujoco):
    diverges = {"loads": [{"link": "tip", "force": [1e12, 0, 0], "start": 0.25}]}
    first, diverged, refused, last = mm.batch("mr1", [{}, diverges, {"robot.tire.radius": -1}, {}], overrides=TURNING)
    assert "0.25 s" in diverged.failure and "force on link" in diverged.failure
    assert diverged["time"][-1] == pytest.approx(0.25)
    assert "tire.radius" in refused.failure
    with pytest.raises(KeyError, match=r"tire\.radius"):
        refused["position"]
    assert first.failure is last.failure is None and last["time"][-1] == pytest.approx(1.5)


def test_a_misspelt_signal_stops_the_batch_before_it_starts(mujoco):
    with pytest.raises(mm.InputError, match='Did you mean "position"'):
        mm.batch("demo", [{}], signals=["positon"])


def test_workers_find_relative_paths_after_a_change_of_folder(mujoco, examples, monkeypatch):
    for folder, name in (("rover", "slope.yaml"), ("differential", "reverse.yaml")):
        monkeypatch.chdir(examples / folder)
        assert [one.failure for one in mm.batch(name, [{"duration": 0.1}] * 2, workers=2)] == [None, None]
