<mujoco model="coupled">
  <compiler angle="radian" eulerseq="xyz" inertiafromgeom="auto"/><option timestep="0.005" gravity="0 0 -9" density="1" viscosity="0.1"/>
  <default><joint damping="0.1"/><default class="thin"><geom type="capsule" size="0.03"/></default></default>
  <asset><mesh name="part" file="part.obj" scale="0.2 0.2 0.2"/><material name="red" rgba="1 0 0 1"/></asset>
  <worldbody><geom type="plane" size="1 1 1"/>
    <body name="a" pos="0 0 0.3" euler="0 0.1 0"><freejoint/><geom type="mesh" mesh="part" material="red" condim="1"/>
      <body name="b" childclass="thin"><joint name="x" axis="0 1 0" range="-1 1" stiffness="2" frictionloss="0.1"/><geom fromto="0 0 0 0.3 0 0"/>
        <body name="c" pos="0.3 0 0"><joint name="y" type="slide"/><geom type="ellipsoid" size="0.1 0.05 0.04" group="3"/></body></body>
      <body name="d" pos="0 0.3 0"><joint type="ball"/><inertial pos="0 0 0" mass="1" diaginertia="0.1 0.1 0.1"/></body></body>
  </worldbody>
  <tendon><fixed name="t"><joint joint="x" coef="1"/><joint joint="y" coef="-2"/></fixed></tendon>
  <equality><joint joint1="x" joint2="y"/><connect body1="c" body2="d" anchor="0 0 0"/></equality>
  <contact><exclude body1="c" body2="d"/></contact>
  <actuator><position joint="x" kp="10" ctrlrange="-1 1"/><motor tendon="t" gear="2"/></actuator>
</mujoco>
