// The plant for Python: running it, and the geometry that statics and the stability check are worked out
// from.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <memory>

#include "mm_dynamics/plant.hpp"

namespace py = pybind11;

namespace mm {
namespace {

using Array = py::array_t<double, py::array::c_style | py::array::forcecast>;

Array zeros(const std::vector<std::size_t>& shape) {
  Array array(shape);
  std::fill_n(array.mutable_data(), array.size(), 0.0);
  return array;
}

Node to_node(const std::string& name, const py::handle& value) {
  Node node{name, {}, {}, {}};
  if (py::isinstance<py::str>(value)) {
    node.text = value.cast<std::string>();
  } else if (py::isinstance<py::dict>(value)) {
    for (const auto& [key, child] : value.cast<py::dict>()) {
      if (py::isinstance<py::list>(child)) {
        for (const py::handle& item : child) node.children.push_back(to_node(key.cast<std::string>(), item));
      } else {
        node.children.push_back(to_node(key.cast<std::string>(), child));
      }
    }
  } else {
    const auto array = value.cast<Array>();
    node.numbers.assign(array.data(), array.data() + array.size());
  }
  return node;
}

void place(Plant& plant, const std::array<double, 3>& position, const std::array<double, 4>& orientation,
           const std::vector<double>& joints) {
  State& state = plant.state();
  if (joints.size() != state.positions.size()) throw std::invalid_argument("one position a joint is needed");
  state.root = {{position[0], position[1], position[2]},
                {orientation[0], orientation[1], orientation[2], orientation[3]},
                {},
                {}};
  state.positions = joints;
  plant.tree().move_to(state);
}

/// The generalised force of one wrench. Of a unit wrench, that is also a row of the Jacobian.
void generalize_one(Tree& tree, std::size_t body, const Wrench& wrench, const Vec3& arm, double* row) {
  std::vector<Wrench> wrenches(tree.bodies().size());
  wrenches[body].add(wrench, arm);
  tree.generalize(wrenches, row);
}

py::tuple contacts(Plant& plant) {
  Tree& tree = plant.tree();
  const auto& wheels = plant.config().wheels;
  Array deflections = zeros({wheels.size()}), loads = zeros({wheels.size()});
  Array rows = zeros({wheels.size(), 4, tree.freedoms()});
  for (std::size_t i = 0; i < wheels.size(); ++i) {
    const Wheel& wheel = wheels[i];
    const Hub hub = plant.hub(wheel);
    const Patch patch = wheel.tire.touch(hub, plant.config().terrain);
    const Vec3 to_hub = hub.position - tree.motion(wheel.body).position;
    deflections.mutable_at(i) = patch.deflection;
    loads.mutable_at(i) = wheel.tire.spring.load(patch.deflection, 0);
    generalize_one(tree, wheel.body, {patch.forward, {}}, to_hub + patch.drive_arm, rows.mutable_data(i, 0));
    generalize_one(tree, wheel.body, {patch.left, {}}, to_hub + patch.arm, rows.mutable_data(i, 1));
    generalize_one(tree, wheel.body, {{}, hub.axle}, {}, rows.mutable_data(i, 2));
    generalize_one(tree, wheel.body, {patch.normal, {}}, to_hub + patch.arm, rows.mutable_data(i, 3));
  }
  return py::make_tuple(deflections, loads, rows);
}

py::tuple body_jacobians(Plant& plant) {
  Tree& tree = plant.tree();
  const std::size_t count = tree.bodies().size();
  Array linear = zeros({count, 3, tree.freedoms()}), angular = zeros({count, 3, tree.freedoms()});
  for (std::size_t body = 0; body < count; ++body) {
    const Mat3& rotation = tree.motion(body).rotation;
    const Vec3 arm = rotation * tree.bodies()[body].center_of_mass,
               axes[] = {rotation.x, rotation.y, rotation.z};
    for (std::size_t k = 0; k < 3; ++k) {
      generalize_one(tree, body, {axes[k], {}}, arm, linear.mutable_data(body, k));
      generalize_one(tree, body, {{}, axes[k]}, {}, angular.mutable_data(body, k));
    }
  }
  return py::make_tuple(linear, angular);
}

py::tuple static_forces(Plant& plant) {
  Tree& tree = plant.tree();
  std::vector<Wrench> wrenches(tree.bodies().size());
  plant.add_loads(wrenches);
  for (std::size_t i = 0; i < wrenches.size(); ++i) {
    const Body& body = tree.bodies()[i];
    wrenches[i].add({{0, 0, -body.mass * plant.config().gravity}, {}},
                    tree.motion(i).rotation * body.center_of_mass);
  }
  Array forces = zeros({tree.freedoms()}), holding = zeros({tree.joint_count()});
  tree.generalize(wrenches, forces.mutable_data());
  tree.holding_efforts(plant.config().gravity, holding.mutable_data());
  return py::make_tuple(forces, holding);
}

}  // namespace
}  // namespace mm

PYBIND11_MODULE(_mm_plant, module) {
  using mm::Plant;
  py::class_<Plant, std::shared_ptr<Plant>>(module, "Plant")
      .def(py::init([](const py::dict& config) {
        return std::make_shared<Plant>(mm::Config(mm::to_node("plant", config)));
      }))
      .def_property_readonly("steps", &Plant::steps)
      .def_property_readonly("fault", &Plant::fault)
      .def_property_readonly("recorded", &Plant::recorded)
      .def("command", [](Plant& plant, std::size_t joint, long mode,
                         double value) { plant.command(joint, {static_cast<mm::Mode>(mode), value}); })
      .def("command_at",
           [](Plant& plant, double time, std::size_t joint, long mode, double value, double rate,
              double duration) {
             plant.command_at(time, joint, {static_cast<mm::Mode>(mode), value, rate, duration});
           })
      .def("command_base", &Plant::command_base)
      .def("signals",
           [](const Plant& plant) {
             py::list signals;
             for (const auto& [name, rows, columns] : plant.signals())
               signals.append(py::make_tuple(name, rows, columns));
             return signals;
           })
      .def(
          "write_sample",
          [](const Plant& plant, py::array row) {
            plant.write_sample(static_cast<double*>(row.mutable_data()));
          },
          "Fills one element of an array whose type follows signals().")
      .def(
          "record_into",
          [](Plant& plant, py::array rows, std::int64_t period) {
            plant.record_into(static_cast<double*>(rows.mutable_data()),
                              static_cast<std::size_t>(rows.size()), period);
          },
          "The caller keeps `rows` alive until stop_recording().")
      .def("stop_recording", [](Plant& plant) { plant.record_into(nullptr, 0, 1); })
      .def("save", [](const Plant& plant) { return py::bytes(plant.save()); })
      .def("restore", &Plant::restore)
      .def("place", &mm::place, "Puts the robot in a pose, for the three queries below.")
      .def("contacts", &mm::contacts,
           "Each tire's deflection, its load at rest, and Jacobian rows: forward, left, about the axle, "
           "normal.")
      .def("body_jacobians", &mm::body_jacobians,
           "Of each centre of mass and each body's spin, in its own axes.")
      .def("static_forces", &mm::static_forces,
           "Generalised gravity and loads; and the gravity feedforward.");
}
