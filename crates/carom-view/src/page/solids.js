// The triangles of the solids, each of unit size.

/** @typedef {{vertices: Float32Array, triangles: Uint32Array}} Solid */

const [CAPSULE, CYLINDER, PLANE] = [1, 2, 3];

/** Turns a profile of radii and heights about y. @param {number[][]} profile @param {number} sides @returns {Solid} */
function lathe(profile, sides, phase = 0) {
  const around = Array.from({ length: sides }, (_, side) => side);
  const vertices = profile.flatMap(([radius, y]) =>
    around.flatMap((side) => {
      const angle = (2 * Math.PI * (side + phase)) / sides;
      return [radius * Math.cos(angle), y, radius * Math.sin(angle)];
    }),
  );
  const triangles = profile.slice(1).flatMap(([radius], ring) =>
    around.flatMap((side) => {
      const [a, b] = [side, (side + 1) % sides].map((at) => ring * sides + at);
      return [...(profile[ring][0] > 0 ? [a, a + sides, b] : []), ...(radius > 0 ? [b, a + sides, b + sides] : [])];
    }),
  );
  return { vertices: new Float32Array(vertices), triangles: new Uint32Array(triangles) };
}

/** In the order of their numbers. Many shapes get coarser curves. @param {Replay} replay @returns {Solid[]} */
function makeSolids({ about, meshes, shapes }) {
  const rings = shapes.count > 1000 ? 3 : 6;
  // The equator is there twice, so that the halves can be drawn apart.
  const dome = Array.from({ length: rings + 1 }, (_, ring) => {
    const angle = (Math.PI / 2) * (ring / rings);
    return [ring < rings ? Math.cos(angle) : 0, Math.sin(angle) + 1e-6];
  });
  const drum = (/** @type {number} */ radius) => [[0, -1], [radius, -1], [radius, 1], [0, 1]];
  const solids = [
    lathe(drum(Math.SQRT2), 4, 0.5),
    lathe([...dome.map(([radius, y]) => [radius, -y]).reverse(), ...dome], 4 * rings),
    lathe(drum(1), 5 * rings),
    lathe([[1, 0], [0.1, 0], [0.01, 0], [0, 0]], 16),
  ];
  let at = 0;
  for (const [vertices, triangles] of about.meshSizes) {
    solids.push({
      vertices: meshes.reals.subarray(at, (at += 3 * vertices)),
      triangles: meshes.words.subarray(at, (at += 3 * triangles)),
    });
  }
  return solids;
}
