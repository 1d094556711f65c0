<?xml version="1.0"?>
<!-- Parts for mobile manipulators. Each is a uniform solid; lengths are in m and masses in kg. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">

  <xacro:macro name="mm_solid" params="mass ixx iyy izz xyz rpy color collides *shape">
    <inertial>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <mass value="${mass}"/>
      <inertia ixx="${ixx}" iyy="${iyy}" izz="${izz}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
      <material name="rgba ${color}"><color rgba="${color}"/></material>
    </visual>
    <xacro:if value="${collides}">
      <collision>
        <origin xyz="${xyz}" rpy="${rpy}"/>
        <geometry><xacro:insert_block name="shape"/></geometry>
      </collision>
    </xacro:if>
  </xacro:macro>

  <!-- The contents of a link: a box or a cylinder, with its centre at xyz. -->
  <xacro:macro name="mm_box" params="mass x y z xyz:='0 0 0' color:='0.6 0.6 0.6 1' collides:=true">
    <xacro:mm_solid mass="${mass}" xyz="${xyz}" rpy="0 0 0" color="${color}" collides="${collides}"
        ixx="${mass * (y*y + z*z) / 12}" iyy="${mass * (x*x + z*z) / 12}" izz="${mass * (x*x + y*y) / 12}">
      <box size="${x} ${y} ${z}"/>
    </xacro:mm_solid>
  </xacro:macro>

  <xacro:macro name="mm_cylinder"
      params="mass radius length xyz:='0 0 0' rpy:='0 0 0' color:='0.6 0.6 0.6 1' collides:=true">
    <xacro:property name="across" value="${mass * (3*radius*radius + length*length) / 12}"/>
    <xacro:mm_solid mass="${mass}" xyz="${xyz}" rpy="${rpy}" color="${color}" collides="${collides}"
        ixx="${across}" iyy="${across}" izz="${mass * radius*radius / 2}">
      <cylinder radius="${radius}" length="${length}"/>
    </xacro:mm_solid>
  </xacro:macro>

  <xacro:macro name="mm_chassis" params="mass length width height name:=base_link xyz:='0 0 0'">
    <link name="${name}">
      <xacro:mm_box mass="${mass}" x="${length}" y="${width}" z="${height}" xyz="${xyz}" color="0.3 0.36 0.42 1"/>
    </link>
  </xacro:macro>

  <!-- A tire's shape and mass, about the link's y axis. Its forces are given in the robot file. -->
  <xacro:macro name="mm_tire" params="mass radius width">
    <xacro:mm_cylinder mass="${mass}" radius="${radius}" length="${width}" rpy="${pi/2} 0 0" color="0.1 0.1 0.1 1"/>
  </xacro:macro>

  <!-- Makes the link `name` and the joint `name_joint`, as does mm_arm_link. An effort of 0 is no limit. -->
  <xacro:macro name="mm_wheel" params="name xyz mass radius width parent:=base_link effort:=0 velocity:=0">
    <link name="${name}"><xacro:mm_tire mass="${mass}" radius="${radius}" width="${width}"/></link>
    <joint name="${name}_joint" type="continuous">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <origin xyz="${xyz}"/>
      <axis xyz="0 1 0"/>
      <xacro:if value="${effort > 0 or velocity > 0}"><limit effort="${effort}" velocity="${velocity}"/></xacro:if>
    </joint>
  </xacro:macro>

  <xacro:macro name="mm_joint" params="name parent type xyz axis lower upper effort velocity rpy:='0 0 0' mimic:=''">
    <joint name="${name}_joint" type="${type}">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <axis xyz="${axis}"/>
      <limit lower="${lower}" upper="${upper}" effort="${effort}" velocity="${velocity}"/>
      <xacro:if value="${mimic != ''}"><mimic joint="${mimic}"/></xacro:if>
    </joint>
  </xacro:macro>

  <!-- A bar along its own x axis, from `start` to `length`. -->
  <xacro:macro name="mm_arm_link" params="name parent xyz axis mass length thickness lower upper effort velocity
      type:=revolute rpy:='0 0 0' start:=0 mimic:='' color:='0.9 0.55 0.1 1'">
    <link name="${name}">
      <xacro:mm_box mass="${mass}" x="${length - start}" y="${thickness}" z="${thickness}"
          xyz="${(length + start) / 2} 0 0" color="${color}"/>
    </link>
    <xacro:mm_joint name="${name}" parent="${parent}" type="${type}" xyz="${xyz}" rpy="${rpy}" axis="${axis}"
        lower="${lower}" upper="${upper}" effort="${effort}" velocity="${velocity}" mimic="${mimic}"/>
  </xacro:macro>

  <!-- A joint's entry in <ros2_control>. A chained or mimic joint has no motor, and only reports. -->
  <xacro:macro name="mm_control_joint" params="name motor:=true">
    <joint name="${name}_joint" mimic="false">
      <xacro:if value="${motor}"><command_interface name="effort"/></xacro:if>
      <state_interface name="position"/>
      <state_interface name="velocity"/>
      <state_interface name="effort"/>
    </joint>
  </xacro:macro>

  <!-- A massless frame, such as a tool point or a sensor. -->
  <xacro:macro name="mm_frame" params="name parent xyz rpy:='0 0 0'">
    <link name="${name}"/>
    <joint name="${name}_joint" type="fixed">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <origin xyz="${xyz}" rpy="${rpy}"/>
    </joint>
  </xacro:macro>
</robot>
