// A Gazebo server inside the Python process.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <csignal>
#include <gz/common/Console.hh>
#include <gz/sim/Server.hh>
#include <gz/sim/ServerConfig.hh>
#include <gz/sim/config.hh>

#include "listener.hpp"
#include "plant_system.hpp"

namespace py = pybind11;

namespace mm {
namespace {

/// A new server takes SIGINT and SIGTERM for itself. This gives them back.
class SignalKeeper {
 public:
  SignalKeeper() {
    sigaction(SIGINT, nullptr, &interrupt_);
    sigaction(SIGTERM, nullptr, &terminate_);
  }
  ~SignalKeeper() {
    sigaction(SIGINT, &interrupt_, nullptr);
    sigaction(SIGTERM, &terminate_, nullptr);
  }

 private:
  struct sigaction interrupt_{}, terminate_{};
};

using Texts = std::vector<std::string>;

/// A plant, and Gazebo's names for its model, links and joints.
using Robot = std::tuple<std::shared_ptr<Plant>, std::string, Texts, Texts>;

class Runner {
 public:
  Runner(const std::string& world, const std::vector<Robot>& robots) {
    gz::common::Console::SetVerbosity(1);
    gz::sim::ServerConfig config;
    config.SetSdfString(world);
    config.SetHeadlessRendering(true);
    {
      const SignalKeeper keeper;
      server_ = std::make_unique<gz::sim::Server>(config);
    }
    for (const auto& [plant, model, links, joints] : robots) {
      plants_.push_back(plant);
      systems_.push_back(std::make_shared<PlantSystem>(plant, Names{model, links, joints}));
      if (!server_->AddSystem(systems_.back()).value_or(false))
        plant->fail("Gazebo could not load the world");
    }
  }

  void advance(std::int64_t steps) {
    if (steps <= 0 || failed()) return;
    Plant& first = *plants_.front();
    const std::int64_t goal = first.steps() + steps;
    server_->Run(true, static_cast<std::uint64_t>(steps), false);
    for (const auto& system : systems_) system->catch_up();
    // Run reports success however few steps it took.
    if (first.steps() != goal && !failed()) first.fail("Gazebo stopped by itself");
  }

  /// Lets the systems work while no time passes.
  void idle() {
    if (!failed()) server_->RunOnce(true);
  }

  double plant_seconds() const {
    double sum = 0;
    for (const auto& system : systems_) sum += system->busy_seconds();
    return sum;
  }

 private:
  bool failed() const {
    return std::any_of(plants_.begin(), plants_.end(),
                       [](const auto& plant) { return !plant->fault().empty(); });
  }

  std::vector<std::shared_ptr<Plant>> plants_;
  std::vector<std::shared_ptr<PlantSystem>> systems_;
  std::unique_ptr<gz::sim::Server> server_;
};

/// The first call waits for discovery.
Texts topics() {
  Texts found;
  gz::transport::Node().TopicList(found);
  return found;
}

}  // namespace
}  // namespace mm

PYBIND11_MODULE(_mm_gazebo, module) {
  using mm::Runner;
  using Unlocked = py::call_guard<py::gil_scoped_release>;
  py::module_::import("_mm_plant");
  module.attr("version") = GZ_SIM_VERSION_FULL;
  module.def("topics", &mm::topics, Unlocked());
  py::class_<Runner>(module, "Runner")
      .def(py::init<const std::string&, const std::vector<mm::Robot>&>())
      .def("idle", &Runner::idle, Unlocked())
      .def("advance", &Runner::advance, Unlocked())
      .def_property_readonly("plant_seconds", &Runner::plant_seconds);
  py::class_<mm::Listener>(module, "Listener")
      .def(py::init<const std::string&>())
      .def("take", &mm::Listener::take);
}
