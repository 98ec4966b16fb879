<?xml version="1.0"?>
<!-- An arm of five joints with a parallel gripper. At zero it points straight up. -->
<robot name="arm">
  <link name="base">
    <inertial>
      <origin xyz="0 0 0.05"/>
      <mass value="4"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.013" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="0.08" length="0.1"/></geometry>
    </collision>
  </link>
  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.06"/>
      <mass value="2"/>
      <inertia ixx="0.004" iyy="0.004" izz="0.0036" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.06"/>
      <geometry><cylinder radius="0.06" length="0.12"/></geometry>
    </collision>
  </link>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0 0.175"/>
      <mass value="2"/>
      <inertia ixx="0.016" iyy="0.016" izz="0.0012" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.175"/>
      <geometry><cylinder radius="0.035" length="0.3"/></geometry>
    </collision>
  </link>
  <link name="forearm">
    <inertial>
      <origin xyz="0 0 0.15"/>
      <mass value="1.2"/>
      <inertia ixx="0.007" iyy="0.007" izz="0.0005" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.15"/>
      <geometry><cylinder radius="0.03" length="0.26"/></geometry>
    </collision>
  </link>
  <link name="wrist">
    <inertial>
      <origin xyz="0 0 0.03"/>
      <mass value="0.3"/>
      <inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.025" length="0.04"/></geometry>
    </collision>
  </link>
  <link name="hand">
    <inertial>
      <origin xyz="0 0 0.015"/>
      <mass value="0.4"/>
      <inertia ixx="0.0005" iyy="0.0001" izz="0.0005" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.015"/>
      <geometry><box size="0.04 0.12 0.03"/></geometry>
    </collision>
  </link>
  <link name="left_finger">
    <inertial>
      <origin xyz="0 0 0.03"/>
      <mass value="0.03"/>
      <inertia ixx="9e-06" iyy="1e-05" izz="1.3e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.03"/>
      <geometry><box size="0.02 0.01 0.06"/></geometry>
    </collision>
  </link>
  <link name="right_finger">
    <inertial>
      <origin xyz="0 0 0.03"/>
      <mass value="0.03"/>
      <inertia ixx="9e-06" iyy="1e-05" izz="1.3e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.03"/>
      <geometry><box size="0.02 0.01 0.06"/></geometry>
    </collision>
  </link>
  <link name="tool"/>
  <joint name="turn" type="revolute">
    <parent link="base"/>
    <child link="turret"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="60" velocity="3"/>
    <dynamics damping="0.2"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.8" upper="1.8" effort="60" velocity="3"/>
    <dynamics damping="0.2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.35"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.5" upper="2.5" effort="40" velocity="3"/>
    <dynamics damping="0.1"/>
  </joint>
  <joint name="tilt" type="revolute">
    <parent link="forearm"/>
    <child link="wrist"/>
    <origin xyz="0 0 0.3"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="12" velocity="3"/>
    <dynamics damping="0.02"/>
  </joint>
  <joint name="roll" type="revolute">
    <parent link="wrist"/>
    <child link="hand"/>
    <origin xyz="0 0 0.06"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="12" velocity="3"/>
    <dynamics damping="0.02"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="hand"/>
    <child link="left_finger"/>
    <origin xyz="0 0.005 0.03"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.045" effort="140" velocity="3"/>
    <dynamics damping="5"/>
  </joint>
  <joint name="grip_mirror" type="prismatic">
    <parent link="hand"/>
    <child link="right_finger"/>
    <origin xyz="0 -0.005 0.03"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.045" effort="140" velocity="3"/>
    <dynamics damping="5"/>
    <mimic joint="grip"/>
  </joint>
  <joint name="tool_mount" type="fixed">
    <parent link="hand"/>
    <child link="tool"/>
    <origin xyz="0 0 0.075"/>
  </joint>
</robot>
