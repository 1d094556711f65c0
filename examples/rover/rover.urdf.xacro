<?xml version="1.0"?>
<!-- A 60 kg skid-steer rover with a two-link arm, from mm's macros. It is made up: every figure is assumed. -->
<robot name="rover" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find mm_description)/xacro/parts.xacro"/>
  <xacro:arg name="payload" default="2"/>

  <xacro:mm_chassis mass="40" length="0.7" width="0.4" height="0.18" xyz="0 0 0.05"/>
  <xacro:macro name="wheel" params="name x y">
    <xacro:mm_wheel name="${name}" xyz="${x} ${y} 0" mass="3" radius="0.16" width="0.1" effort="40"/>
  </xacro:macro>
  <xacro:wheel name="front_left" x="0.25" y="0.28"/>
  <xacro:wheel name="rear_left" x="-0.25" y="0.28"/>
  <xacro:wheel name="front_right" x="0.25" y="-0.28"/>
  <xacro:wheel name="rear_right" x="-0.25" y="-0.28"/>

  <xacro:mm_arm_link name="upper_arm" parent="base_link" xyz="0.1 0 0.2" axis="0 -1 0" mass="4" length="0.4"
      thickness="0.06" lower="-0.2" upper="2.5" effort="80" velocity="1"/>
  <xacro:mm_arm_link name="forearm" parent="upper_arm" xyz="0.4 0 0" axis="0 -1 0" mass="2" length="0.35"
      thickness="0.05" lower="-2.5" upper="2.5" effort="40" velocity="1"/>
  <link name="payload"><xacro:mm_box mass="$(arg payload)" x="0.1" y="0.1" z="0.1"/></link>
  <joint name="payload_joint" type="fixed">
    <parent link="forearm"/>
    <child link="payload"/>
    <origin xyz="0.35 0 0"/>
  </joint>
</robot>
