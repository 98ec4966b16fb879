<robot name="meshed">
  <material name="red"><color rgba="1 0 0 1"/></material>
  <link name="base"><visual><geometry><mesh filename="part.obj"/></geometry><material name="red"/></visual>
    <collision><origin xyz="0 0 0.1" rpy="0 0.2 0"/><geometry><mesh filename="package://parts/part.obj" scale="0.2 -0.2 0.2"/></geometry></collision></link>
  <link name="wheel"><inertial><origin xyz="0.1 0 0"/><mass value="1"/><inertia ixx="0.1" ixy="0" ixz="0" iyy="0.1" iyz="0" izz="0.1"/></inertial>
    <collision><geometry><sphere radius="0.1"/></geometry></collision></link>
  <link name="puck"><collision><geometry><cylinder radius="0.1" length="0.1"/></geometry></collision></link>
  <link name="free"/>
  <joint name="spin" type="continuous"><parent link="base"/><child link="wheel"/><axis xyz="0 1 0"/><dynamics damping="0.1" friction="0.1"/></joint>
  <joint name="slide" type="planar"><parent link="wheel"/><child link="puck"/><origin xyz="1 0 0"/></joint>
  <joint name="loose" type="fixed"><parent link="puck"/><child link="free"/></joint>
</robot>
