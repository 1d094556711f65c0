"""What a report shows of a validation."""

from typing import Any

from mm_experiments.report.envelope import shortened
from mm_experiments.report.page import Line, Plot, Section
from mm_experiments.validation.outputs import POSE_UNITS
from mm_experiments.validation.scoring import FITTED, IDEAL, SIMULATION, Compared
from mm_experiments.validation.wording import error_table, scope, tolerance_lines

_STYLES = {IDEAL: (4, "dot"), FITTED: (1, "dash"), SIMULATION: (0, "solid")}
_CLOSE_UP = 30.0  # s


def validation_sections(found: dict[str, Any], compared: dict[str, Compared]) -> list[Section]:
    start, end = found["scored_from"], found["scored_to"]
    unscored = (0.0, start) if start else None
    plots = []
    for name, one in compared.items():
        title = f"{name}: error at the end of each window" if name in POSE_UNITS else name
        plots.append(Plot(title, one.unit, _lines(name, one, 0, end), shaded=None if name in POSE_UNITS else unscored))
        if end > 3 * _CLOSE_UP and name in ("yaw_rate", "forward_speed"):
            title = f"{name}: the first {_CLOSE_UP:g} s that are scored"
            plots.append(Plot(title, one.unit, _lines(name, one, start, start + _CLOSE_UP), "time, close up [s]"))
    note = "The model was fitted to the shaded time, which is not scored." if unscored else ""
    return [
        Section(
            "Against the recording", "\n".join([*tolerance_lines(found), "", scope(found)]), table=error_table(found)
        ),
        Section("Recorded and predicted", note, plots),
    ]


def _lines(name: str, compared: Compared, start: float, end: float) -> list[Line]:
    shown = (compared.times >= start) & (compared.times <= end)
    # A window that does not count may span a cut in the recording.
    shown &= compared.scored if name in POSE_UNITS else True
    if not shown.any():
        return []
    times = compared.times[shown]
    recorded = [] if name in POSE_UNITS else [Line("recorded", *shortened(times, compared.measured[shown]), 6)]
    return recorded + [
        Line(model.replace("_", " "), *shortened(times, compared.predicted[model][shown]), *style)
        for model, style in _STYLES.items()
        if model in compared.predicted
    ]
