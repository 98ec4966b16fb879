// The triangles of the solids. The plain ones are of unit size.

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
function makeSolids({ about, surfaces, shapes }) {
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
  const take = (/** @type {number} */ count) => [at, (at += count)];
  for (const size of about.surfaces) {
    if ("grid" in size) {
      const [holes, [start]] = [surfaces.words.subarray(...take(2 * size.holes)), take(Math.ceil((size.grid[0] * size.grid[1]) / 2))];
      solids.push(heightField(size, new Uint16Array(surfaces.words.buffer, 4 * start), holes));
    } else {
      const vertices = surfaces.reals.subarray(...take(3 * size.vertices));
      solids.push({ vertices, triangles: surfaces.words.subarray(...take(3 * size.triangles)) });
    }
  }
  return solids;
}

/** @param {HeightsSize} size @param {Uint16Array} levels @param {Uint32Array} holes Rows and columns. @returns {Solid} */
function heightField({ grid: [rows, columns], spacing, range: [low, high] }, levels, holes) {
  const [vertices, triangles] = [new Float32Array(3 * rows * columns), new Uint32Array(6 * rows * columns)];
  const isHole = new Uint8Array(rows * columns);
  for (let at = 0; at < holes.length; at += 2) isHole[holes[at] * columns + holes[at + 1]] = 1;
  let corners = 0;
  for (let at = 0; at < rows * columns; at++) {
    const [row, column] = [Math.floor(at / columns), at % columns];
    const height = low + ((high - low) * levels[at]) / 65535;
    vertices.set([spacing[0] * (row - (rows - 1) / 2), height, spacing[1] * (column - (columns - 1) / 2)], 3 * at);
    if (row + 1 === rows || column + 1 === columns || isHole[at]) continue;
    triangles.set([at, at + 1, at + columns, at + columns, at + 1, at + columns + 1], corners);
    corners += 6;
  }
  return { vertices, triangles: triangles.subarray(0, corners) };
}
