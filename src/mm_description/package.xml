<?xml version="1.0"?>
<package format="3">
  <name>mm_description</name>
  <version>0.1.0</version>
  <description>What a robot is: Xacro macros, built-in robots, robot files and mass properties.</description>
  <maintainer email="maintainers@example.com">mm maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>python3-setuptools</buildtool_depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend version_gte="2.7">python3-pydantic</exec_depend>
  <exec_depend>python3-ruamel.yaml</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-transforms3d</exec_depend>
  <exec_depend>xacro</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
