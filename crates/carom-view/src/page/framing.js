// Finds which way is up, how large the bodies are, and where the action is.

/** @typedef {{low: number[], high: number[]}} Box */

/** Among more bodies than this, the few that lie farthest out are left out of the first view. */
const CROWD = 50;
/** How many places of bodies are looked at, at least two of each. */
const SAMPLES = 4000;

/** @param {Iterable<number[]>} points @returns {Box | undefined} */
function boxOf(points) {
  const [low, high] = [Infinity, -Infinity].map((end) => [end, end, end]);
  for (const point of points) {
    if (!point.every(Number.isFinite)) continue;
    point.forEach((part, axis) => ([low[axis], high[axis]] = [Math.min(low[axis], part), Math.max(high[axis], part)]));
  }
  return low[0] <= high[0] ? { low, high } : undefined;
}

/** @param {Box} box */
function cornersOf({ low, high }) {
  return Array.from({ length: 8 }, (_, corner) => low.map((part, axis) => ((corner >> axis) & 1 ? high[axis] : part)));
}

/** @param {Box} box */
function centreOf({ low, high }) {
  return add(low, add(high, low, -1), 0.5);
}

/** @param {Box} box */
function diagonalOf({ low, high }) {
  return Math.hypot(...add(high, low, -1));
}

/** @param {Float32Array} vertices */
function* pointsOf(vertices) {
  for (let at = 0; at < vertices.length; at += 3) yield [vertices[at], vertices[at + 1], vertices[at + 2]];
}

class Framing {
  /** @param {Replay} replay @param {Solid[]} solids */
  constructor(replay, solids) {
    const { about, shapes } = replay;
    this.replay = replay;
    const [solidBoxes, corners] = [solids.map(({ vertices }) => boxOf(pointsOf(vertices))), about.names.map(() => /** @type {number[][]} */ ([]))];
    /** @type {number[] | undefined} */
    let floor = undefined;
    for (let row = 0; row < shapes.count; row++) {
      const [body, solid, size] = [shapes.real(row, 0), shapes.real(row, 7), shapes.vector(row, 12)];
      const [box, rotation] = [solidBoxes[solid], [...shapes.vector(row, 8), shapes.real(row, 11)]];
      if (solid === PLANE) floor ??= turn(rotation, size);
      if (solid === PLANE || !box) continue;
      const local = cornersOf(box).map((corner) => corner.map((part, axis) => part * (size[axis] + (axis === 1 ? shapes.real(row, 15) : 0))));
      corners[body].push(...local.map((corner) => add(shapes.vector(row, 4), turn(rotation, corner))));
    }
    /** For each body, the box of its shapes in its own frame. A plane has none. */
    this.boxes = corners.map(boxOf);
    const bodies = [...about.names.keys()];
    const moving = bodies.filter((body) => replay.roles[body] > 0 || (shapes.count === 0 && about.keyCounts[body] > 1));
    /** What the first view is to show. */
    this.subjects = moving.length ? moving : bodies;
    /** The radius of a typical body, in metres. */
    this.size = quantile(this.subjects.map((body) => this.boxes[body]).map((box) => (box ? diagonalOf(box) / 2 : NaN)), 0.5) || 0.5;
    const up = about.gravity?.some(Boolean) ? about.gravity.map((part) => -part) : floor;
    this.up = up && unit(up).every(Number.isFinite) ? unit(up) : [0, 1, 0];
  }

  /** The corners of a body's box in the world, if it is there. @param {number} body @param {number} frame */
  cornersAt(body, frame) {
    const box = this.boxes[body];
    return (box ? cornersOf(box) : [[0, 0, 0]]).map((corner) => this.replay.pointAt(body, frame, corner)).filter((point) => point !== undefined);
  }

  /** @param {number} body @param {number} frame */
  centreAt(body, frame) {
    const box = this.boxes[body];
    return this.replay.pointAt(body, frame, box ? centreOf(box) : [0, 0, 0]);
  }

  /** For each body, the last frame in which a force on it is recorded. */
  lastTouches() {
    const { about, pairs, forces, lastFrame } = this.replay;
    const last = about.names.map(() => 0);
    for (let pair = 0; pair < pairs.count; pair++) {
      const row = forces.starts[pair + 1] - 1;
      const frame = forces.real(row, 1) > 0 ? lastFrame : forces.word(row, 0);
      for (const body of [pairs.word(pair, 0), pairs.word(pair, 1)]) last[body] = Math.max(last[body], frame);
    }
    for (const { bodies, until } of about.joints) bodies.forEach((body) => (last[body] = Math.max(last[body], until ?? lastFrame)));
    return last;
  }

  /** The box of the action: where the bodies start, and where they go. It leaves out a flight that ends in nothing, as off a table.
   * @returns {Box} */
  action() {
    const { about, keys, lastFrame, roles } = this.replay;
    const firstFrame = (/** @type {number} */ body) => keys.word(keys.starts[body], 0) >> 2;
    const anchors = about.joints.flatMap(({ bodies, anchors, from }) => [this.replay.pointAt(bodies[0], from, anchors[0]) ?? [NaN]]);
    const starts = this.subjects.flatMap((body) => this.cornersAt(body, firstFrame(body))).concat(anchors);
    const [start, lastTouches] = [boxOf(starts) ?? { low: [0, 0, 0], high: [0, 0, 0] }, this.lastTouches()];
    // Where no forces were recorded, the scenery says where things can happen.
    const scenery = [...about.names.keys()].filter((body) => roles[body] === 0 && this.boxes[body]).flatMap((body) => this.cornersAt(body, 0));
    const stage = /** @type {Box} */ (boxOf([start.low, start.high, ...scenery]));
    const isOnStage = (/** @type {number[]} */ point) => point.every((part, axis) => part >= stage.low[axis] && part <= stage.high[axis]);
    const samples = Math.min(lastFrame, Math.ceil(SAMPLES / (this.subjects.length + 1)));
    const visited = this.subjects.flatMap((body) =>
      Array.from({ length: samples }, (_, at) => Math.round((lastFrame * (at + 1)) / samples)).flatMap((frame) => {
        const centre = this.centreAt(body, frame);
        return centre && (frame <= lastTouches[body] || isOnStage(centre)) ? this.cornersAt(body, frame) : [];
      }),
    );
    // A stray shot may touch something far away, and one that rolls on for ever would shrink all else to a speck.
    const reach = Math.max(diagonalOf(start), 8 * this.size);
    const ranges = [0, 1, 2].map((axis) => {
      const [from, to] = [starts, visited].map((points) => points.map((point) => point[axis]));
      const trim = this.subjects.length > CROWD ? 0.02 : 0;
      const [low, high] = [quantile(from, trim), quantile(from, 1 - trim)];
      if (to.length === 0) return [low, high];
      return [Math.min(low, Math.max(quantile(to, trim), low - reach)), Math.max(high, Math.min(quantile(to, 1 - trim), high + reach))];
    });
    return { low: ranges.map(([low]) => low), high: ranges.map(([, high]) => high) };
  }
}
