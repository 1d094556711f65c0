<?xml version="1.0"?>
<!-- A 100 kg cart on four wheels. So few bodies cost an engine little, which leaves the bag's cost in plain view. -->
<robot name="cart" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find mm_description)/xacro/parts.xacro"/>
  <xacro:mm_chassis mass="80" length="0.8" width="0.5" height="0.2"/>
  <xacro:mm_wheel name="left_1" xyz="0.3 0.35 0" mass="5" radius="0.2" width="0.12"/>
  <xacro:mm_wheel name="left_2" xyz="-0.3 0.35 0" mass="5" radius="0.2" width="0.12"/>
  <xacro:mm_wheel name="right_1" xyz="0.3 -0.35 0" mass="5" radius="0.2" width="0.12"/>
  <xacro:mm_wheel name="right_2" xyz="-0.3 -0.35 0" mass="5" radius="0.2" width="0.12"/>
</robot>
