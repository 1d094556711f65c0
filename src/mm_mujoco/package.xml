<?xml version="1.0"?>
<package format="3">
  <name>mm_mujoco</name>
  <version>0.1.0</version>
  <description>The plant on MuJoCo, for studies and for machines without Gazebo.</description>
  <maintainer email="maintainers@example.com">mm maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <build_depend>pybind11-dev</build_depend>
  <build_depend>python3-dev</build_depend>

  <depend>mm_control</depend>
  <depend>mm_dynamics</depend>
  <depend>mm_terramechanics</depend>
  <exec_depend>mm_description</exec_depend>

  <depend>python3-mujoco-pip</depend>
  <exec_depend>python3-numpy</exec_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
