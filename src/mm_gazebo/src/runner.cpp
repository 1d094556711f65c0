// A Gazebo server inside the Python process.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <csignal>
#include <gz/common/Console.hh>
#include <gz/sim/Server.hh>
#include <gz/sim/ServerConfig.hh>
#include <gz/sim/config.hh>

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

class Runner {
 public:
  Runner(const std::string& world, const std::string& model, const Texts& links, const Texts& joints,
         std::shared_ptr<Plant> plant)
      : plant_(plant), system_(std::make_shared<PlantSystem>(plant, Names{model, links, joints})) {
    gz::common::Console::SetVerbosity(1);
    gz::sim::ServerConfig config;
    config.SetSdfString(world);
    {
      const SignalKeeper keeper;
      server_ = std::make_unique<gz::sim::Server>(config);
    }
    if (!server_->AddSystem(system_).value_or(false)) plant_->fail("Gazebo could not load the world");
  }

  void advance(std::int64_t steps) {
    if (steps <= 0 || !plant_->fault().empty()) return;
    const std::int64_t goal = plant_->steps() + steps;
    server_->Run(true, static_cast<std::uint64_t>(steps), false);
    system_->catch_up();
    // Run reports success however few steps it took.
    if (plant_->steps() != goal) plant_->fail("Gazebo stopped by itself");
  }

  double plant_seconds() const { return system_->busy_seconds(); }

 private:
  std::shared_ptr<Plant> plant_;
  std::shared_ptr<PlantSystem> system_;
  std::unique_ptr<gz::sim::Server> server_;
};

void wait_for_discovery() {
  std::vector<std::string> topics;
  gz::transport::Node().TopicList(topics);
}

}  // namespace
}  // namespace mm

PYBIND11_MODULE(_mm_gazebo, module) {
  using mm::Runner;
  using Unlocked = py::call_guard<py::gil_scoped_release>;
  py::module_::import("_mm_plant");
  module.attr("version") = GZ_SIM_VERSION_FULL;
  module.def("wait_for_discovery", &mm::wait_for_discovery, Unlocked());
  py::class_<Runner>(module, "Runner")
      .def(py::init<const std::string&, const std::string&, const mm::Texts&, const mm::Texts&,
                    std::shared_ptr<mm::Plant>>())
      .def("advance", &Runner::advance, Unlocked())
      .def_property_readonly("plant_seconds", &Runner::plant_seconds);
}
