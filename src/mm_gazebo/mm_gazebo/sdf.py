"""Writes a setup as an SDF world. Gazebo's own URDF import would drop massless links and refuse some names."""

import re
from xml.etree.ElementTree import Element, indent, tostring

import numpy as np

from mm_description.geometry import Array, Shape, make_pose, pose_from, quaternion_of
from mm_dynamics.elements import Entry
from mm_dynamics.markup import add, add_tree
from mm_dynamics.resolve import Setup


def model_name(setup: Setup) -> str:
    return _safe(setup.robot.description.name, {"ground"})


def named_config(setup: Setup) -> Entry:
    """The configuration, with the names that links and joints have in SDF, where they share one namespace."""
    taken: set[str] = set()
    bodies = [dict(body) for body in setup.config["body"]]
    for key, named in (("joint", bodies[1:]), ("link", bodies)):
        for body in named:
            body[key] = _safe(body[key], taken)
            taken.add(body[key])
    return {**setup.config, "body": bodies}


def exported_world(setup: Setup) -> str:
    """For a plain `gz sim`: with visuals, real-time pacing, and the plant as a plugin."""
    root, world, model = _world(setup, "mm", visible=True)
    _add_system(world, "scene-broadcaster", "SceneBroadcaster")
    _add_system(world, "user-commands", "UserCommands")
    sun = {"direction": (-0.4, 0.2, -0.9), "diffuse": (0.9, 0.9, 0.9, 1), "cast_shadows": "true"}
    add_tree(add(world, "light", name="sun", type="directional"), sun)
    add_tree(add(model, "plugin", filename="mm_gazebo_plant", name="mm::PlantSystem"), named_config(setup))
    indent(root)
    return '<?xml version="1.0"?>\n' + tostring(root, encoding="unicode") + "\n"


def bare_world(setup: Setup, name: str) -> str:
    """For the server in this process, which is handed its plant: physics alone, as fast as it goes."""
    return tostring(_world(setup, name, visible=False)[0], encoding="unicode")


def _safe(name: str, taken: set[str]) -> str:
    name = re.sub(r"[^\w./-]", "_", name).strip("_") or "unnamed"
    while name in taken or name == "world":
        name += "_"
    return name


def _add_system(world: Element, library: str, name: str) -> None:
    add(world, "plugin", filename=f"gz-sim-{library}-system", name=f"gz::sim::systems::{name}")


def _world(setup: Setup, name: str, *, visible: bool) -> tuple[Element, Element, Element]:
    root = Element("sdf", version="1.10")
    world = add(root, "world", name=name)
    pacing = {"max_step_size": setup.step, "real_time_factor": int(visible)}
    add_tree(add(world, "physics", name="physics", type="dart"), pacing)
    add(world, "gravity", (0, 0, -setup.config["gravity"]))
    _add_system(world, "physics", "Physics")

    normal = setup.config["ground_normal"]
    ground = add_tree(add(world, "model", name="ground"), {"static": "true"})
    _add_pose(ground, make_pose(roll_pitch_yaw=(0, np.arctan2(normal[0], normal[2]), 0)))
    plane = {"geometry": {"plane": {"normal": (0, 0, 1), "size": (200, 200)}}}
    link = add(ground, "link", name="ground")
    add_tree(add(link, "collision", name="collision"), {**plane, **_surface(setup)})
    if visible:
        add_tree(add(link, "visual", name="visual"), {**plane, **_material((0.75, 0.75, 0.72, 1))})
    return root, world, _add_robot(world, setup, visible)


def _add_robot(world: Element, setup: Setup, visible: bool) -> Element:
    tree, config = setup.robot.tree, named_config(setup)
    model = add(world, "model", name=model_name(setup))
    _add_pose(model, pose_from(config["initial"]["position"], config["initial"]["orientation"]))
    for index, (body, entry) in enumerate(zip(tree.bodies, config["body"], strict=True)):
        link = add(model, "link", name=entry["link"])
        _add_pose(link, body.pose_in_root)
        moments = {f"i{'xyz'[i]}{'xyz'[j]}": body.mass.inertia[i, j] for i in range(3) for j in range(i, 3)}
        add_tree(link, {"inertial": {"pose": (*body.mass.center, 0, 0, 0), "mass": body.mass.mass, "inertia": moments}})
        for number, shape in enumerate(setup.robot.colliding(index)):
            _add_shape(add(link, "collision", name=f"collision_{number}"), shape, _surface(setup))
        for number, shape in enumerate(body.visuals if visible else []):
            _add_shape(
                add(link, "visual", name=f"visual_{number}"), shape, {} if shape.mesh else _material(shape.color)
            )

    for index, (joint, entry) in enumerate(zip(tree.joints, config["body"][1:], strict=True)):
        # The plugin turns the extra damping into armature, which DART lacks. The plant has friction and effort limits.
        dynamics = {"damping": joint.damping + entry["armature"] / setup.step}
        lower, upper = setup.robot.stops(index)
        limits = {"limit": {"lower": lower, "upper": upper}} if joint.limited else {}
        ends = {"parent": config["body"][entry["parent"]]["link"], "child": entry["link"]}
        element = add(model, "joint", name=entry["joint"], type="prismatic" if joint.prismatic else "revolute")
        add_tree(element, {**ends, "axis": {"xyz": joint.axis, "dynamics": dynamics, **limits}})
    return model


def _add_pose(parent: Element, pose: Array) -> None:
    add(parent, "pose", (*pose[:3, 3], *quaternion_of(pose)), rotation_format="quat_xyzw")


def _add_shape(element: Element, shape: Shape, rest: Entry) -> None:
    _add_pose(element, shape.pose)
    if shape.mesh:
        sizes: Entry = {"uri": str(shape.mesh), "scale": shape.size}
    else:
        sizes = (
            {"size": shape.size} if shape.kind == "box" else dict(zip(("radius", "length"), shape.size, strict=False))
        )
    add_tree(element, {"geometry": {shape.kind: sizes}, **rest})


def _surface(setup: Setup) -> Entry:
    return {"surface": {"friction": {"ode": {"mu": setup.ground_friction, "mu2": setup.ground_friction}}}}


def _material(color: tuple[float, ...]) -> Entry:
    return {"material": {"ambient": color, "diffuse": color}}
