"""Descriptions of shapes. One may be used for any number of bodies, which then share its geometry."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from numpy.typing import ArrayLike

from carom._native import Geometry, Material
from carom.flags import PairFlags

_NO_FLAGS = PairFlags(0)


@dataclass(frozen=True, eq=False, kw_only=True)
class ShapeDef:
    """What every description of a shape has, as keywords."""

    position: ArrayLike = (0.0, 0.0, 0.0)
    """In its body's frame."""
    rotation: ArrayLike = (0.0, 0.0, 0.0, 1.0)
    scale: ArrayLike | None = None
    """Factors along its own axes. A negative one mirrors it, and a round shape must stay round."""
    z_up: bool = False
    """Turns the axis of a capsule or a cylinder, or the heights of a height field, from y to z."""
    material: Material | None = None
    density: float | None = None
    """In kg/m³. The default is that of water."""
    trigger: bool = False
    """Whether it only reports what overlaps it."""
    notify: PairFlags = _NO_FLAGS
    """The flags that it adds to each of its pairs."""
    layers: int = 0xFFFF_FFFF
    """The layers that it is in, one bit for each."""
    mask: int = 0xFFFF_FFFF
    """The layers that it collides with. Two shapes collide if each is in a layer of the other's mask."""
    group: int = 0
    """The number that filter rules know it by."""
    contact_offset: float | None = None
    rest_offset: float = 0.0
    enabled: bool = True
    user_data: int = 0

    def _build(self) -> Geometry:
        raise TypeError("a ShapeDef has no geometry: use Sphere, Cuboid or another of its subclasses")

    @cached_property
    def _geometry(self) -> Geometry:
        return self._build() if self.scale is None else self._build().scaled(self.scale)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_geometry"}


@dataclass(frozen=True, eq=False)
class Sphere(ShapeDef):
    """A ball."""

    radius: float

    def _build(self) -> Geometry:
        return Geometry.sphere(self.radius)


@dataclass(frozen=True, eq=False)
class Cuboid(ShapeDef):
    """A box, from half its length along each axis."""

    half_extents: ArrayLike
    _: KW_ONLY
    edge_radius: float | None = None
    """Rounds its edges off, within the same size."""

    def _build(self) -> Geometry:
        return Geometry.cuboid(self.half_extents, self.edge_radius)


@dataclass(frozen=True, eq=False)
class Capsule(ShapeDef):
    """A capsule along y. Its half height leaves out its caps."""

    radius: float
    half_height: float

    def _build(self) -> Geometry:
        return Geometry.capsule(self.radius, self.half_height)


@dataclass(frozen=True, eq=False)
class Cylinder(ShapeDef):
    """A cylinder along y."""

    radius: float
    half_height: float
    _: KW_ONLY
    edge_radius: float | None = None
    """Rounds its rims off, within the same size."""

    def _build(self) -> Geometry:
        return Geometry.cylinder(self.radius, self.half_height, self.edge_radius)


@dataclass(frozen=True, eq=False)
class Cone(ShapeDef):
    """A cone along y, with its tip at the top."""

    radius: float
    half_height: float

    def _build(self) -> Geometry:
        return Geometry.cone(self.radius, self.half_height)


@dataclass(frozen=True, eq=False)
class _Tapered(ShapeDef):
    bottom_radius: float
    top_radius: float
    half_height: float


@dataclass(frozen=True, eq=False)
class TaperedCylinder(_Tapered):
    """The hull of two discs about y."""

    def _build(self) -> Geometry:
        return Geometry.tapered_cylinder(self.bottom_radius, self.top_radius, self.half_height)


@dataclass(frozen=True, eq=False)
class TaperedCapsule(_Tapered):
    """The hull of two balls on y. Its half height is half the distance between their centres."""

    def _build(self) -> Geometry:
        return Geometry.tapered_capsule(self.bottom_radius, self.top_radius, self.half_height)


@dataclass(frozen=True, eq=False)
class Plane(ShapeDef):
    """All that is behind a plane through its origin. Its body cannot be dynamic."""

    normal: ArrayLike

    def _build(self) -> Geometry:
        return Geometry.plane(self.normal)


@dataclass(frozen=True, eq=False)
class ConvexHull(ShapeDef):
    """The hull of an (n, 3) array of points, which is read when it is first used."""

    points: ArrayLike

    def _build(self) -> Geometry:
        return Geometry.hull(self.points)


@dataclass(frozen=True, eq=False)
class Mesh(ShapeDef):
    """Triangles, from (n, 3) arrays of vertices and of their indices, which are read when it is first used."""

    vertices: ArrayLike
    triangles: ArrayLike
    _: KW_ONLY
    one_sided: bool = False
    solid: bool = False
    """Splits it into convex pieces once. Without this, that is done for each dynamic body that it is given to."""

    def _build(self) -> Geometry:
        return Geometry.mesh(self.vertices, self.triangles, self.one_sided, self.solid)


@dataclass(frozen=True, eq=False)
class HeightField(ShapeDef):
    """Heights along y, by x and then z, about its origin. They are read when it is first used."""

    heights: ArrayLike
    spacing: ArrayLike
    """Along x and z."""
    _: KW_ONLY
    holes: Sequence[tuple[int, int]] = ()
    """The cells that things pass through, each by its first row and column."""

    def _build(self) -> Geometry:
        return Geometry.height_field(self.heights, self.spacing, [(row, column) for row, column in self.holes])
