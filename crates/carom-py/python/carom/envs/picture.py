"""Pictures of a world's collision shapes, by casting a ray for each pixel. That needs no display and no GPU."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from carom import InvalidValueError, Rays, World

_SKY, _MOVING, _TILES = (205, 222, 240), (235, 150, 60), np.array([(150, 155, 160), (185, 190, 195)])
_VIEW, _LIGHT = np.array([0.2, 0.93, -0.3]), np.array([-0.3, -0.5, 0.81])


def check_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise InvalidValueError(f"the only render mode is 'rgb_array', not {mode!r}. `carom.Replay` shows a run")
    return mode


@dataclass(frozen=True)
class Camera:
    """It follows the moving bodies from the side, in a world with z up."""

    width: int
    height: int

    def picture(self, world: World) -> NDArray[np.uint8]:
        moving = [body for body in world.bodies if body.kind != "static"] or world.bodies
        places = np.array([body.centre_of_mass for body in moving])
        # It backs off in whole metres, so that a gait does not make it zoom.
        distance = np.ceil(np.sqrt(len(moving)) * 0.3 + 1.5 + np.ptp(places, axis=0).max() // 2.0 * 2.0)
        eye = places.mean(axis=0) - _VIEW * distance
        rays = Rays.depth_camera(None, self.width, self.height, field_of_view=0.8, position=eye, forward=_VIEW)
        hits = world.query().rays(rays.origins, rays.directions, 100.0)

        tiles = np.floor(np.nan_to_num(hits["position"][..., :2])).sum(axis=-1).astype(int) % 2
        colours = np.where(np.isin(hits["body"], [body.id for body in moving])[..., None], _MOVING, _TILES[tiles])
        light = 0.45 + 0.55 * np.clip(np.nan_to_num(hits["normal"]) @ _LIGHT, 0.0, 1.0)
        return np.where(hits["body"][..., None] < 0, _SKY, colours * light[..., None]).astype(np.uint8)
