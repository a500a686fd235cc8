<?xml version="1.0"?>
<!-- The DROID rig: a Franka Panda or FR3, which share their kinematics, with a Robotiq 2F-85 gripper.
     The arm's meshes are Franka's (Apache-2.0), from the example-robot-data package. The gripper's are made from
     its dimensions by core/bake/shape_robotiq.cpp. The build samples this file into share/rigfit/droid.robot. -->
<robot name="droid">
  <link name="link0">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link0.dae"/></geometry></visual>
  </link>
  <link name="link1">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link1.dae"/></geometry></visual>
  </link>
  <joint name="joint1" type="revolute">
    <parent link="link0"/><child link="link1"/><origin xyz="0 0 0.333" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" effort="1" velocity="1"/>
  </joint>
  <link name="link2">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link2.dae"/></geometry></visual>
  </link>
  <joint name="joint2" type="revolute">
    <parent link="link1"/><child link="link2"/><origin xyz="0 0 0" rpy="-1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.8" upper="1.8" effort="1" velocity="1"/>
  </joint>
  <link name="link3">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link3.dae"/></geometry></visual>
  </link>
  <joint name="joint3" type="revolute">
    <parent link="link2"/><child link="link3"/><origin xyz="0 -0.316 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="1" velocity="1"/>
  </joint>
  <link name="link4">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link4.dae"/></geometry></visual>
  </link>
  <joint name="joint4" type="revolute">
    <parent link="link3"/><child link="link4"/><origin xyz="0.0825 0 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.0718" upper="-0.0698" effort="1" velocity="1"/>
  </joint>
  <link name="link5">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link5.dae"/></geometry></visual>
  </link>
  <joint name="joint5" type="revolute">
    <parent link="link4"/><child link="link5"/><origin xyz="-0.0825 0.384 0" rpy="-1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" effort="1" velocity="1"/>
  </joint>
  <link name="link6">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link6.dae"/></geometry></visual>
  </link>
  <joint name="joint6" type="revolute">
    <parent link="link5"/><child link="link6"/><origin xyz="0 0 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.0175" upper="4.52" effort="1" velocity="1"/>
  </joint>
  <link name="link7">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link7.dae"/></geometry></visual>
  </link>
  <joint name="joint7" type="revolute">
    <parent link="link6"/><child link="link7"/><origin xyz="0.088 0 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.02" upper="3.02" effort="1" velocity="1"/>
  </joint>
  <link name="link8"/>
  <joint name="flange" type="fixed"><parent link="link7"/><child link="link8"/><origin xyz="0 0 0.107"/></joint>

  <link name="palm">
    <visual><geometry><mesh filename="package://robotiq_2f85/palm.obj" scale="0.001 0.001 0.001"/></geometry></visual>
  </link>
  <joint name="coupling" type="fixed"><parent link="link8"/><child link="palm"/><origin rpy="0 0 1.5707963267948966"/></joint>

  <!-- The recorded gripper position, from 0 (open) to 1. The fingers turn by 0.8 rad times it. -->
  <link name="gripper_position"/>
  <joint name="gripper" type="prismatic">
    <parent link="palm"/><child link="gripper_position"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="1" effort="1" velocity="1"/>
  </joint>

  <link name="left_outer_finger">
    <visual><geometry><mesh filename="package://robotiq_2f85/outer_finger.obj" scale="0.001 0.001 0.001"/></geometry></visual>
  </link>
  <joint name="left_outer_finger" type="continuous">
    <parent link="palm"/><child link="left_outer_finger"/><origin xyz="0.0306 0 0.0657"/>
    <axis xyz="0 1 0"/><mimic joint="gripper" multiplier="-0.8"/>
  </joint>
  <link name="left_inner_knuckle">
    <visual><geometry><mesh filename="package://robotiq_2f85/inner_knuckle.obj" scale="0.001 0.001 0.001"/></geometry></visual>
  </link>
  <joint name="left_inner_knuckle" type="continuous">
    <parent link="palm"/><child link="left_inner_knuckle"/><origin xyz="0.0132 0 0.0717"/>
    <axis xyz="0 1 0"/><mimic joint="gripper" multiplier="-0.8"/>
  </joint>
  <link name="left_fingertip">
    <visual><geometry><mesh filename="package://robotiq_2f85/fingertip.obj" scale="0.001 0.001 0.001"/></geometry></visual>
  </link>
  <joint name="left_fingertip" type="continuous">
    <parent link="left_inner_knuckle"/><child link="left_fingertip"/><origin xyz="0.037 0 0.044"/>
    <axis xyz="0 1 0"/><mimic joint="gripper" multiplier="0.8"/>
  </joint>

  <link name="right_outer_finger">
    <visual><geometry><mesh filename="package://robotiq_2f85/outer_finger.obj" scale="0.001 0.001 0.001"/></geometry></visual>
  </link>
  <joint name="right_outer_finger" type="continuous">
    <parent link="palm"/><child link="right_outer_finger"/><origin xyz="-0.0306 0 0.0657" rpy="0 0 3.141592653589793"/>
    <axis xyz="0 1 0"/><mimic joint="gripper" multiplier="-0.8"/>
  </joint>
  <link name="right_inner_knuckle">
    <visual><geometry><mesh filename="package://robotiq_2f85/inner_knuckle.obj" scale="0.001 0.001 0.001"/></geometry></visual>
  </link>
  <joint name="right_inner_knuckle" type="continuous">
    <parent link="palm"/><child link="right_inner_knuckle"/><origin xyz="-0.0132 0 0.0717" rpy="0 0 3.141592653589793"/>
    <axis xyz="0 1 0"/><mimic joint="gripper" multiplier="-0.8"/>
  </joint>
  <link name="right_fingertip">
    <visual><geometry><mesh filename="package://robotiq_2f85/fingertip.obj" scale="0.001 0.001 0.001"/></geometry></visual>
  </link>
  <joint name="right_fingertip" type="continuous">
    <parent link="right_inner_knuckle"/><child link="right_fingertip"/><origin xyz="0.037 0 0.044"/>
    <axis xyz="0 1 0"/><mimic joint="gripper" multiplier="0.8"/>
  </joint>

  <!-- Where DROID's stored wrist mounts cluster. A link with a wrist camera's name is one place to look for it. -->
  <link name="wristcam"/>
  <joint name="wristcam" type="fixed">
    <parent link="link8"/><child link="wristcam"/><origin xyz="-0.077 0.032 0.017" rpy="-0.338 0.005 -1.573"/>
  </joint>
</robot>
