"""Sets of flags. They are integers, so they can be tested against the columns of a structured array."""

from enum import IntFlag


class PairFlags(IntFlag):
    """What is done with a pair of shapes. These are PhysX's fifteen."""

    SOLVE_CONTACT = 0x0001
    MODIFY_CONTACTS = 0x0002
    NOTIFY_TOUCH_FOUND = 0x0004
    NOTIFY_TOUCH_PERSISTS = 0x0008
    NOTIFY_TOUCH_LOST = 0x0010
    NOTIFY_TOUCH_CCD = 0x0020
    NOTIFY_THRESHOLD_FORCE_FOUND = 0x0040
    NOTIFY_THRESHOLD_FORCE_PERSISTS = 0x0080
    NOTIFY_THRESHOLD_FORCE_LOST = 0x0100
    NOTIFY_CONTACT_POINTS = 0x0200
    DETECT_DISCRETE_CONTACT = 0x0400
    DETECT_CCD_CONTACT = 0x0800
    PRE_SOLVER_VELOCITY = 0x1000
    POST_SOLVER_VELOCITY = 0x2000
    CONTACT_EVENT_POSE = 0x4000
    CONTACT_DEFAULT = SOLVE_CONTACT | DETECT_DISCRETE_CONTACT
    TRIGGER_DEFAULT = NOTIFY_TOUCH_FOUND | NOTIFY_TOUCH_LOST | DETECT_DISCRETE_CONTACT


class FilterFlags(IntFlag):
    """How a filter drops a pair. One that is killed is forgotten, and one that is suppressed can be filtered again."""

    KILL = 1
    SUPPRESS = 2


class ContactEvents(IntFlag):
    """What happened to a pair in a step."""

    TOUCH_FOUND = 0x0004
    TOUCH_PERSISTS = 0x0008
    TOUCH_LOST = 0x0010
    TOUCH_CCD = 0x0020
    THRESHOLD_FORCE_FOUND = 0x0040
    THRESHOLD_FORCE_PERSISTS = 0x0080
    THRESHOLD_FORCE_LOST = 0x0100


class ReportFlags(IntFlag):
    """Which bodies of a report have been removed."""

    REMOVED_ACTOR_0 = 1
    REMOVED_ACTOR_1 = 2


class EntryFlags(IntFlag):
    """Which shapes of an entry have been removed, and whether it is its bodies' first or last touch."""

    REMOVED_SHAPE_0 = 1
    REMOVED_SHAPE_1 = 2
    ACTOR_PAIR_HAS_FIRST_TOUCH = 4
    ACTOR_PAIR_LOST_TOUCH = 8


class TriggerFlags(IntFlag):
    """Which shapes of a trigger event have been removed."""

    REMOVED_SHAPE_TRIGGER = 1
    REMOVED_SHAPE_OTHER = 2


class MaterialFlags(IntFlag):
    """How a material's friction and its spring act. A new one has `IMPROVED_PATCH_FRICTION`."""

    DISABLE_FRICTION = 1
    DISABLE_STRONG_FRICTION = 2
    IMPROVED_PATCH_FRICTION = 4
    COMPLIANT_CONTACT = 8
    COMPLIANT_ACCELERATION_SPRING = 16


class LockedAxes(IntFlag):
    """The world axes that a body cannot move along or turn about."""

    LINEAR_X = 1
    LINEAR_Y = 2
    LINEAR_Z = 4
    ANGULAR_X = 8
    ANGULAR_Y = 16
    ANGULAR_Z = 32
    LINEAR = 7
    ANGULAR = 56
