"""A batch: how far MR-1, told to drive 4 m up a slope, gets on grounds of less and less grip."""

import mm_experiments as mm

frictions = [0.7, 0.5, 0.3, 0.25, 0.2]
climb = {"duration": 8, "ground.slope_deg": 10, "cmd_vel": [{"t": 0, "v": 0.5}]}
results = mm.batch("mr1", [{"ground.friction": one} for one in frictions], overrides=climb, signals=["position"])
for friction, result in zip(frictions, results, strict=True):
    print(f"friction {friction}:", result.failure or f"{result['position'][-1, 0]:.2f} m")
