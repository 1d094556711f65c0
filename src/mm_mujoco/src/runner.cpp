// The plant on MuJoCo: the whole run loop, with no Python in it.
#include <mujoco/mujoco.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "mm_dynamics/plant.hpp"

namespace py = pybind11;

namespace mm {
namespace {

constexpr int kRootPositions = 7;

void put(mjtNum* to, const Vec3& vector) { to[0] = vector.x, to[1] = vector.y, to[2] = vector.z; }
void put(mjtNum* to, const Quaternion& q) { to[0] = q.w, to[1] = q.x, to[2] = q.y, to[3] = q.z; }
Vec3 take(const mjtNum* from) { return {from[0], from[1], from[2]}; }

/// The model lists its bodies and joints in the plant's order, after the world.
class Runner {
 public:
  explicit Runner(const std::string& mjcf) {
    char error[1000] = "";
    const std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec(
        mj_parseXMLString(mjcf.c_str(), nullptr, error, sizeof(error)), mj_deleteSpec);
    if (!spec) throw std::invalid_argument(error);
    model_.reset(mj_compile(spec.get(), nullptr));
    if (!model_) throw std::invalid_argument(mjs_getError(spec.get()));
    data_.reset(mj_makeData(model_.get()));
  }

  /// Takes masses, the step and the ground from the plant, and starts from its state, without compiling.
  void attach(std::shared_ptr<Plant> plant, double ground_friction) {
    plant_ = std::move(plant);
    mjModel& model = *model_;
    const Config& config = plant_->config();
    if (static_cast<std::size_t>(model.nv) != plant_->tree().freedoms()) {
      throw std::invalid_argument("the plant is of another robot");
    }
    model.opt.timestep = config.step;
    model.opt.gravity[2] = -config.gravity;
    model.geom_friction[0] = ground_friction;
    for (std::size_t i = 0; i < config.bodies.size(); ++i) set_inertia(i, config.bodies[i]);
    std::fill_n(model.geom_sameframe, model.ngeom, mjSAMEFRAME_NONE);
    mjtNum normal[3];
    put(normal, config.terrain.normal);
    mju_quatZ2Vec(model.geom_quat, normal);
    mj_setConst(&model, data_.get());
    mj_resetData(&model, data_.get());
    write_state();
  }

  void advance(std::int64_t steps) {
    for (; steps > 0 && plant_->fault().empty(); --steps) {
      plant_->actuate();
      if (!plant_->fault().empty()) return;
      write_forces();
      mj_step(model_.get(), data_.get());
      if (data_->warning[mjWARN_BADQACC].number > 0) plant_->fail("an acceleration grew without bound");
      read_state();
      plant_->sense();
    }
  }

  /// For benchmarks: mj_step alone, from the present state each time, so that the robot does not fall
  /// meanwhile.
  void step_bare(std::int64_t steps) {
    const std::vector<double> state = save();
    const std::vector<mjtNum> positions(data_->qpos, data_->qpos + model_->nq);
    const std::vector<mjtNum> velocities(data_->qvel, data_->qvel + model_->nv);
    for (; steps > 0; --steps) {
      mj_step(model_.get(), data_.get());
      std::copy(positions.begin(), positions.end(), data_->qpos);
      std::copy(velocities.begin(), velocities.end(), data_->qvel);
    }
    restore(state);
  }

  std::vector<double> save() const {
    std::vector<double> state(static_cast<std::size_t>(mj_stateSize(model_.get(), mjSTATE_INTEGRATION)));
    mj_getState(model_.get(), data_.get(), state.data(), mjSTATE_INTEGRATION);
    return state;
  }

  void restore(const std::vector<double>& state) {
    if (state.size() != save().size()) throw std::invalid_argument("the saved state is of another robot");
    mj_resetData(model_.get(), data_.get());
    mj_setState(model_.get(), data_.get(), state.data(), mjSTATE_INTEGRATION);
  }

 private:
  void set_inertia(std::size_t index, const Body& body) {
    mjModel& model = *model_;
    const std::size_t id = index + 1;
    mjtNum tensor[9], axes[9];
    put(tensor, body.inertia.x), put(tensor + 3, body.inertia.y), put(tensor + 6, body.inertia.z);
    // mju_eig3 has an absolute tolerance, which a small link's inertia would fall under.
    const double scale = tensor[0] + tensor[4] + tensor[8];
    mju_scl(tensor, tensor, 1 / scale, 9);
    mju_eig3(model.body_inertia + 3 * id, axes, model.body_iquat + 4 * id, tensor);
    mju_scl3(model.body_inertia + 3 * id, model.body_inertia + 3 * id, scale);
    model.body_mass[id] = body.mass;
    put(model.body_ipos + 3 * id, body.center_of_mass);
    model.body_sameframe[id] = mjSAMEFRAME_NONE;
    // With the damper in write_forces(), this is implicit damping. MuJoCo's own is hidden from its
    // constraints, so a light joint's stops would go wrong.
    const double armature = body.armature + model.opt.timestep * body.damping;
    if (index > 0) model.dof_armature[Tree::kRootFreedoms + index - 1] = armature;
  }

  // A free joint's angular velocity and moment are in the body's axes.
  void write_state() {
    const State& state = plant_->state();
    put(data_->qpos, state.root.position);
    put(data_->qpos + 3, state.root.orientation);
    put(data_->qvel, state.root.velocity);
    put(data_->qvel + 3, transposed_times(to_matrix(state.root.orientation), state.root.angular_velocity));
    std::copy(state.positions.begin(), state.positions.end(), data_->qpos + kRootPositions);
    std::copy(state.velocities.begin(), state.velocities.end(), data_->qvel + Tree::kRootFreedoms);
  }

  void read_state() {
    State& state = plant_->state();
    const mjtNum *position = data_->qpos, *velocity = data_->qvel;
    const Quaternion orientation{position[4], position[5], position[6], position[3]};
    state.root = {take(position), orientation, take(velocity), to_matrix(orientation) * take(velocity + 3)};
    std::copy_n(position + kRootPositions, state.positions.size(), state.positions.begin());
    std::copy_n(velocity + Tree::kRootFreedoms, state.velocities.size(), state.velocities.begin());
  }

  void write_forces() {
    mjtNum* forces = data_->qfrc_applied;
    plant_->tree().generalize(plant_->wrenches(), forces);
    put(forces + 3, transposed_times(plant_->tree().motion(0).rotation, take(forces + 3)));
    const auto& efforts = plant_->efforts();
    const auto& bodies = plant_->config().bodies;
    for (std::size_t i = 0; i < efforts.size(); ++i) {
      forces[Tree::kRootFreedoms + i] += efforts[i] - bodies[i + 1].damping * plant_->state().velocities[i];
    }
  }

  std::unique_ptr<mjModel, decltype(&mj_deleteModel)> model_{nullptr, mj_deleteModel};
  std::unique_ptr<mjData, decltype(&mj_deleteData)> data_{nullptr, mj_deleteData};
  std::shared_ptr<Plant> plant_;
};

}  // namespace
}  // namespace mm

PYBIND11_MODULE(_mm_mujoco, module) {
  using mm::Runner;
  using Unlocked = py::call_guard<py::gil_scoped_release>;
  py::module_::import("_mm_plant");
  if (mj_version() != mjVERSION_HEADER) throw py::import_error("mm was built for another version of MuJoCo");
  // By default a warning goes to MUJOCO_LOG.TXT in the user's folder. Those that matter become the plant's
  // faults.
  if (!mju_user_warning) mju_user_warning = [](const char*) {};
  module.attr("version") = mj_versionString();
  py::class_<Runner>(module, "Runner")
      .def(py::init<const std::string&>())
      .def("attach", &Runner::attach)
      .def("advance", &Runner::advance, Unlocked())
      .def("step_bare", &Runner::step_bare, Unlocked())
      .def("save", &Runner::save)
      .def("restore", &Runner::restore);
}
