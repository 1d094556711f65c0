<?xml version="1.0"?>
<package format="3">
  <name>mm_experiments</name>
  <version>0.1.0</version>
  <description>Experiments, bags, validation, reports and the mm command.</description>
  <maintainer email="maintainers@example.com">mm maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>python3-setuptools</buildtool_depend>

  <exec_depend>mm_control</exec_depend>
  <exec_depend>mm_description</exec_depend>
  <exec_depend>mm_dynamics</exec_depend>
  <exec_depend>mm_gazebo</exec_depend>
  <exec_depend>mm_mujoco</exec_depend>
  <exec_depend>mm_terramechanics</exec_depend>

  <!-- rosdep has no keys for Plotly and joblib: see docs/install.md. -->
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend version_gte="2.7">python3-pydantic</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-rosbags-pip</exec_depend>
  <exec_depend>python3-ruamel.yaml</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-transforms3d</exec_depend>
  <exec_depend>python3-typer</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
