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

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>util-linux</exec_depend>

  <exec_depend>controller_manager</exec_depend>
  <exec_depend>controller_manager_msgs</exec_depend>
  <exec_depend>diff_drive_controller</exec_depend>
  <exec_depend>gripper_controllers</exec_depend>
  <exec_depend>gz_ros2_control</exec_depend>
  <exec_depend>joint_state_broadcaster</exec_depend>
  <exec_depend>joint_trajectory_controller</exec_depend>
  <exec_depend>pid_controller</exec_depend>

  <!-- rosdep has no key for Plotly: see docs/install.md. -->
  <exec_depend>python3-joblib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend version_gte="2.7">python3-pydantic</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-rosbags-pip</exec_depend>
  <exec_depend>python3-ruamel.yaml</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-transforms3d</exec_depend>
  <exec_depend>python3-typer</exec_depend>

  <test_depend>control_msgs</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-xdist</test_depend>
  <test_depend>ros2bag</test_depend>
  <test_depend>rosbag2_storage_mcap</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
