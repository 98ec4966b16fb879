"""Names for the types in the package's signatures."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Records: TypeAlias = NDArray[np.void]

BodyKind: TypeAlias = Literal["dynamic", "kinematic", "static"]
CombineMode: TypeAlias = Literal["average", "min", "multiply", "max"]
JointKind: TypeAlias = Literal["fixed", "spherical", "revolute", "prismatic", "distance", "six_axis"]
JointAxis: TypeAlias = Literal["x", "y", "z", "twist", "swing_y", "swing_z"]
LinkJointKind: TypeAlias = Literal["hinge", "slide", "ball", "free"]
