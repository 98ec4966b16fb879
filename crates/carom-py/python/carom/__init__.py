"""A fast, deterministic 3D rigid-body physics engine that reports exactly what touched what, when and how hard.

Start with `World`. `Batch` steps thousands of copies of one, `carom.envs` has environments for Gymnasium, and
`carom.ray` spreads a batch over machines. Units are SI, angles are radians, and a quaternion is `[x, y, z, w]`.
"""

from carom import _native
from carom._native import (
    Articulation,
    Body,
    Hit,
    Joint,
    Material,
    Query,
    Replay,
    Robot,
    Shape,
    Snapshot,
    StepSummary,
    World,
)
from carom.batch import FIELDS, Batch
from carom.errors import BusyError, EngineWarning, Error, FileError, InvalidValueError, NotFoundError, SceneError
from carom.events import Events
from carom.filtering import FilterObject, ModifiablePair, ModifiablePoint, Rule
from carom.flags import (
    ContactEvents,
    EntryFlags,
    FilterFlags,
    LockedAxes,
    MaterialFlags,
    PairFlags,
    ReportFlags,
    TriggerFlags,
)
from carom.joints import Freedom, Motor, Spring
from carom.robots import Actuator, JointInfo, Link, LinkJoint, Tendon
from carom.sensors import Field, Imu, Rays, Sensor
from carom.shapes import (
    Capsule,
    Cone,
    ConvexHull,
    Cuboid,
    Cylinder,
    HeightField,
    Mesh,
    Plane,
    ShapeDef,
    Sphere,
    TaperedCapsule,
    TaperedCylinder,
)

__version__ = _native.version()

__all__ = [
    "Actuator",
    "Articulation",
    "Batch",
    "Body",
    "BusyError",
    "Capsule",
    "Cone",
    "ContactEvents",
    "ConvexHull",
    "Cuboid",
    "Cylinder",
    "EngineWarning",
    "EntryFlags",
    "Error",
    "Events",
    "FIELDS",
    "Field",
    "FileError",
    "FilterFlags",
    "FilterObject",
    "Freedom",
    "HeightField",
    "Hit",
    "Imu",
    "InvalidValueError",
    "Joint",
    "JointInfo",
    "Link",
    "LinkJoint",
    "LockedAxes",
    "Material",
    "MaterialFlags",
    "Mesh",
    "ModifiablePair",
    "ModifiablePoint",
    "Motor",
    "NotFoundError",
    "PairFlags",
    "Plane",
    "Query",
    "Rays",
    "Replay",
    "ReportFlags",
    "Robot",
    "Rule",
    "SceneError",
    "Sensor",
    "Shape",
    "ShapeDef",
    "Snapshot",
    "Sphere",
    "Spring",
    "StepSummary",
    "TaperedCapsule",
    "TaperedCylinder",
    "Tendon",
    "TriggerFlags",
    "World",
]
