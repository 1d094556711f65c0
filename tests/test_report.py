import base64
import json
import re

import numpy as np
import pytest

import mm_experiments as mm
from mm_experiments.report.envelope import MOST_POINTS, Envelope, Trail


def plots_in(report):
    figures = json.loads(re.search(r'type="application/json">(.*?)</script>', report)[1])
    return {
        figure["layout"]["title"]["text"]: {
            line["name"]: np.frombuffer(base64.b64decode(line["y"]["bdata"]), "<f4") for line in figure["data"]
        }
        for figure in figures
    }


@pytest.mark.parametrize("block", [1, 333, 10_000])
def test_a_short_signal_is_kept_whole(block):
    times, values = np.arange(1001.0)[:, None], np.random.default_rng(0).integers(0, 3, (1001, 2)).astype(float)
    envelope = Envelope()
    for start in range(0, len(times), block):
        envelope.add(times[start : start + block], values[start : start + block])
    assert np.array_equal(envelope.points()[1], values)
    assert np.array_equal(envelope.points()[0], np.hstack([times, times]))


def test_a_long_signal_is_bounded_and_keeps_every_spike_in_its_place():
    times, values = np.arange(600_001.0), np.zeros(600_001)
    spikes = np.append(np.arange(7, len(times), 9973), len(times) - 1)
    values[spikes] = np.arange(1, len(spikes) + 1) * (-1) ** np.arange(len(spikes))
    envelope, trail = Envelope(), Trail()
    for block in np.array_split(np.column_stack([times, values]), 1499):
        envelope.add(block[:, :1], block[:, 1:])
        trail.add(block)
    kept_times, kept = (one[:, 0] for one in envelope.points())
    assert len(kept) <= MOST_POINTS + 4 and np.all(np.diff(kept_times) >= 0)
    assert dict(zip(kept_times[kept != 0], kept[kept != 0], strict=True)) == {at: values[at] for at in spikes}
    along = trail.points()[:, 0]
    assert len(along) <= 2 * MOST_POINTS + 1 and (along[0], along[-1]) == (0, times[-1])
    assert len(set(np.diff(along[:-1]))) == 1


def test_the_report_needs_no_network_and_plots_the_runs_peaks(mujoco, examples, tmp_path):
    result = mm.run(examples / "rover/slope.yaml", out=tmp_path, engine=mujoco, overrides={"rate": 1000})
    report = (tmp_path / "report.html").read_text()
    markup = re.sub(r"(<script[^>]*>).*?</script>", r"\1", report, flags=re.DOTALL)
    assert "plotly.js v" in report and "src=" not in markup and "http" not in markup
    plots = plots_in(report)
    assert {"Path", "Forward speed", "Yaw rate", "Load", "Slip", "Wheel efforts", "Joint efforts", "From above"} <= {
        *plots
    }
    assert set(plots["Yaw rate"]["commanded"]) == {0, np.float32(0.7)}
    for index, tire in enumerate(result.tires):
        shown, loads = plots["Load"][tire], result["tire_load"][:, index].astype("f4")
        assert len(shown) < len(loads) / 2 and (shown.min(), shown.max()) == (loads.min(), loads.max())
