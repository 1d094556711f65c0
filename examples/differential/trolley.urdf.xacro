<?xml version="1.0"?>
<!-- Two driven wheels and a swivelling caster. It is made up: every figure is assumed. -->
<robot name="trolley" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find mm_description)/xacro/parts.xacro"/>

  <xacro:mm_chassis mass="22" length="0.55" width="0.34" height="0.14" xyz="-0.13 0 0.1"/>
  <xacro:mm_wheel name="left" xyz="0 0.21 0" mass="1.2" radius="0.1" width="0.04"/>
  <xacro:mm_wheel name="right" xyz="0 -0.21 0" mass="1.2" radius="0.1" width="0.04"/>

  <link name="fork"><xacro:mm_box mass="0.3" x="0.06" y="0.05" z="0.04" xyz="-0.02 0 -0.02" collides="false"/></link>
  <joint name="swivel_joint" type="continuous">
    <parent link="base_link"/>
    <child link="fork"/>
    <origin xyz="-0.34 0 0.02"/>
    <axis xyz="0 0 1"/>
    <dynamics damping="0.05"/>
  </joint>
  <xacro:mm_wheel name="caster" parent="fork" xyz="-0.04 0 -0.07" mass="0.25" radius="0.05" width="0.03"/>
</robot>
