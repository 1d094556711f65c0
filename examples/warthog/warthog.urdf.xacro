<?xml version="1.0"?>
<!--
  The Clearpath Warthog of Norlab's DRIVE recordings (Université Laval), as one rigid chassis on four wheels.
  The physical robot's two sides rock against each other on a differential, which this leaves out.
-->
<robot name="warthog" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find mm_description)/xacro/parts.xacro"/>

  <!-- published with the recordings -->
  <xacro:property name="total_mass" value="470"/>
  <xacro:property name="wheel_mass" value="15"/>
  <xacro:property name="wheelbase" value="0.915"/>
  <xacro:property name="track" value="1.136"/>

  <!-- The box is assumed. base_link is midway between the hubs. The robot files replace its inertia and centre. -->
  <xacro:mm_chassis mass="${total_mass - 4 * wheel_mass}" length="1.4" width="0.8" height="0.45" xyz="0 0 0.2"/>

  <xacro:macro name="wheel" params="name x y">
    <xacro:mm_wheel name="${name}" xyz="${x} ${y} 0" mass="${wheel_mass}" radius="0.3" width="0.25"/>
  </xacro:macro>
  <xacro:wheel name="front_left" x="${wheelbase / 2}" y="${track / 2}"/>
  <xacro:wheel name="rear_left" x="${-wheelbase / 2}" y="${track / 2}"/>
  <xacro:wheel name="front_right" x="${wheelbase / 2}" y="${-track / 2}"/>
  <xacro:wheel name="rear_right" x="${-wheelbase / 2}" y="${-track / 2}"/>
</robot>
