<!-- A robot with four legs and a tail, on a floor. -->
<mujoco model="crawler">
  <default>
    <joint armature="0.01" damping="0.2" range="-40 40"/>
    <geom type="capsule" size="0.02" density="800" friction="0.9"/>
    <position kp="60" kv="1" forcerange="-15 15"/>
    <default class="knee">
      <joint axis="0 1 0" range="-70 70" stiffness="2"/>
    </default>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body name="trunk" pos="0 0 0.22">
      <freejoint name="root"/>
      <geom type="box" size="0.2 0.08 0.03"/>
      <body name="front_left" pos="0.17 0.11 0">
        <joint name="front_left" class="knee"/>
        <geom fromto="0 0 0 0 0 -0.2"/>
      </body>
      <body name="front_right" pos="0.17 -0.11 0">
        <joint name="front_right" class="knee"/>
        <geom fromto="0 0 0 0 0 -0.2"/>
      </body>
      <body name="back_left" pos="-0.17 0.11 0">
        <joint name="back_left" class="knee"/>
        <geom fromto="0 0 0 0 0 -0.2"/>
      </body>
      <body name="back_right" pos="-0.17 -0.11 0">
        <joint name="back_right" class="knee"/>
        <geom fromto="0 0 0 0 0 -0.2"/>
      </body>
      <body name="tail" pos="-0.22 0 0" euler="0 20 0">
        <joint name="wag" axis="0 0 1"/>
        <joint name="lift" axis="0 1 0" stiffness="1"/>
        <geom fromto="0 0 0 -0.15 0 0" size="0.01"/>
      </body>
    </body>
  </worldbody>
  <tendon>
    <fixed name="stride" range="-1 1">
      <joint joint="front_left" coef="1"/>
      <joint joint="back_left" coef="-1"/>
    </fixed>
  </tendon>
  <actuator>
    <position name="front_left" joint="front_left"/>
    <position name="front_right" joint="front_right"/>
    <position name="back_left" joint="back_left"/>
    <position name="back_right" joint="back_right"/>
    <motor name="wag" joint="wag" gear="0.5" ctrlrange="-1 1"/>
  </actuator>
</mujoco>
