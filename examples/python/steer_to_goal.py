"""A controller of one's own: steers MR-1 to a point, at 20 Hz."""

import numpy as np

import mm_experiments as mm

GOAL = np.array([3.0, 2.0])

sim = mm.load("mr1")
state = sim.state
while np.linalg.norm(GOAL - state["position"][:2]) > 0.1 and state["time"] < 30:
    _, _, z, w = state["orientation"]
    to_x, to_y = GOAL - state["position"][:2]
    bearing = np.angle(complex(to_x, to_y) / complex(w, z) ** 2)
    state = sim.step(round(0.05 / sim.dt), cmd_vel=(0.6 * max(np.cos(bearing), 0), np.clip(2 * bearing, -0.8, 0.8)))
print(f"On {sim.engine}, MR-1 is at {state['position'][:2].round(2)} m after {state['time']:.1f} s.")
