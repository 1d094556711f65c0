<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">

  <!-- Puts mm's tires on a robot that your own Gazebo launch spawns and drives. `joints` lists the wheels' joints,
       with spaces between. The tire's parameters are those of `tire` in a robot file.

       The tires feel one ground: a level plane at z = ground_height. Each wheel's collision shape shrinks to a rim
       of two thirds of the radius, which is what meets everything else in the world. -->
  <xacro:macro name="mm_gazebo_tires" params="joints radius width vertical_stiffness vertical_damping slip_stiffness
      cornering_stiffness friction rolling_resistance:=0 rolling_radius:=0 ground_height:=0">
    <gazebo>
      <plugin filename="mm_gazebo_tires" name="mm::TireSystem">
        <joints>${joints}</joints>
        <radius>${radius}</radius>
        <rolling_radius>${rolling_radius or radius}</rolling_radius>
        <width>${width}</width>
        <vertical_stiffness>${vertical_stiffness}</vertical_stiffness>
        <vertical_damping>${vertical_damping}</vertical_damping>
        <slip_stiffness>${slip_stiffness}</slip_stiffness>
        <cornering_stiffness>${cornering_stiffness}</cornering_stiffness>
        <friction>${friction}</friction>
        <rolling_resistance>${rolling_resistance}</rolling_resistance>
        <ground_height>${ground_height}</ground_height>
      </plugin>
    </gazebo>
  </xacro:macro>
</robot>
