// Reads the tables that `mod.rs` writes. Frames count from 0, and each is the end of one step.

/** @typedef {[number, number, number]} Vector */
/** @typedef {{vertices: number, triangles: number}} MeshSize */
/** @typedef {{grid: number[], spacing: number[], range: number[], holes: number}} HeightsSize */
/**
 * @typedef {object} Joint
 * @property {string} name
 * @property {number[]} bodies
 * @property {Vector[]} anchors
 * @property {Vector} axis
 * @property {boolean} isAngular
 * @property {number} from
 * @property {number | null} until
 */
/**
 * @typedef {object} About
 * @property {string} title
 * @property {number} timestep
 * @property {Vector | null} gravity
 * @property {number[]} steps
 * @property {string[]} kinds
 * @property {string[]} names
 * @property {number[]} keyCounts
 * @property {number[]} unreported The bodies that may have contacts whose forces were not recorded.
 * @property {Joint[]} joints
 * @property {number[]} jointRowCounts
 * @property {(MeshSize | HeightsSize)[]} surfaces
 * @property {number} pointLimit The most points of a step, or 0 if none was left out.
 */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

/** Rows of 32-bit words, the first of which rises from row to row. */
class Table {
  /** @param {string} name @param {number} width */
  constructor(name, width) {
    const holder = element(`${name}-table`, HTMLScriptElement);
    const text = atob(holder.text);
    holder.remove();
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    this.words = new Uint32Array(bytes.buffer);
    this.reals = new Float32Array(bytes.buffer);
    this.halves = new Int16Array(bytes.buffer);
    this.width = width;
    this.count = this.words.length / width;
  }

  /** @param {number} row @param {number} column */
  word(row, column) {
    return this.words[row * this.width + column];
  }

  /** @param {number} row @param {number} column */
  real(row, column) {
    return this.reals[row * this.width + column];
  }

  /** @param {number} row @param {number} column @returns {Vector} */
  vector(row, column) {
    return [this.real(row, column), this.real(row, column + 1), this.real(row, column + 2)];
  }

  /** One of the numbers from −1 to 1 that are packed from a column on.
   * @param {number} row @param {number} column @param {number} part */
  unit(row, column, part) {
    return this.halves[2 * (row * this.width + column) + part] / 32767;
  }

  /** The first of some rows whose first word is at least `least`. @param {number} least */
  search(least, from = 0, to = this.count) {
    while (from < to) {
      const middle = (from + to) >>> 1;
      if (this.word(middle, 0) < least) from = middle + 1;
      else to = middle;
    }
    return from;
  }
}

/** A table that is one run of rows for each body, joint or pair. */
class Runs extends Table {
  /** @param {string} name @param {number} width @param {number[]} counts */
  constructor(name, width, counts) {
    super(name, width);
    this.starts = [0];
    counts.forEach((count, run) => this.starts.push(this.starts[run] + count));
  }

  /** The last row of a run whose first word is below `limit`, or −1. @param {number} run @param {number} limit */
  before(run, limit) {
    const after = this.search(limit, this.starts[run], this.starts[run + 1]);
    return after > this.starts[run] ? after - 1 : -1;
  }
}

const GONE = 2;
/** The roles of shapes, after static at 0. */
const [KINEMATIC, DYNAMIC, TRIGGER, VISUAL] = [1, 2, 3, 4];
const SHAPE_WIDTH = 19;

class Replay {
  constructor() {
    /** @type {About} */
    this.about = JSON.parse(element("about", HTMLScriptElement).text);
    this.lastFrame = Math.max(this.about.steps.length - 1, 0);
    this.keys = new Runs("keys", 7, this.about.keyCounts);
    this.joints = new Runs("joints", 5, this.about.jointRowCounts);
    this.pairs = new Table("pairs", 3);
    this.forces = new Runs("forces", 3, Array.from({ length: this.pairs.count }, (_, pair) => this.pairs.word(pair, 2)));
    this.surfaces = new Table("surfaces", 1);
    this.shapes = new Table("shapes", SHAPE_WIDTH);
    this.points = new Table("points", 7);
    this.segments = new Table("segments", 7);
    this.events = new Table("events", 10);
    this.unreported = new Set(this.about.unreported);
    /** For each body, 0 if it is static, and otherwise the role of its solid shapes. */
    this.roles = this.about.names.map(() => 0);
    for (let row = 0; row < this.shapes.count; row++) {
      if (this.shapes.real(row, 3) < TRIGGER) this.roles[this.shapes.real(row, 0)] = this.shapes.real(row, 3);
    }
    const ccd = 1 << this.about.kinds.indexOf("ccd");
    this.impactNumbers = new Uint32Array(this.events.count);
    for (let row = 0, number = 0; row < this.events.count; row++) {
      if (row > 0 && this.events.word(row, 0) !== this.events.word(row - 1, 0)) number = 0;
      if (this.events.word(row, 1) & ccd || !Number.isNaN(this.events.real(row, 5))) this.impactNumbers[row] = ++number;
    }
  }

  /** The key that holds in a frame, or −1 before the body's first. @param {number} body @param {number} frame */
  keyAt(body, frame) {
    return this.keys.before(body, 4 * (frame + 1));
  }

  /** Where a point of a body is, if the body is there. @param {number} body @param {number} frame @param {number[]} local */
  pointAt(body, frame, local) {
    const key = this.keyAt(body, frame);
    if (key < 0 || this.keys.word(key, 0) % 4 === GONE) return undefined;
    return add(this.keys.vector(key, 1), turn(unit([0, 1, 2, 3].map((part) => this.keys.unit(key, 4, part))), local));
  }

  /** The size of the sum of a body's contact forces, in newtons. @param {number} body @param {number} frame */
  netForceAt(body, frame) {
    const key = this.keyAt(body, frame);
    return key < 0 ? 0 : this.keys.real(key, 6);
  }

  /** The pairs that a body is in, each with the other body. @param {number} body */
  partnersOf(body) {
    const partners = [];
    for (let pair = 0; pair < this.pairs.count; pair++) {
      const [first, second] = [this.pairs.word(pair, 0), this.pairs.word(pair, 1)];
      if (first === body || second === body) partners.push({ pair, other: first + second - body });
    }
    return partners;
  }

  /** In newtons. @param {number} pair @param {number} frame @param {number} column 1 for the normal force, and 2 for friction. */
  forceAt(pair, frame, column) {
    const row = this.forces.before(pair, frame + 1);
    return row < 0 ? 0 : this.forces.real(row, column);
  }

  /** @param {Joint} joint @param {number} frame */
  hasJoint({ from, until }, frame) {
    return frame >= from && frame < (until ?? Infinity);
  }

  /** @param {number} row */
  event(row) {
    const { events } = this;
    /** @type {Joint | undefined} */
    const joint = this.about.joints[events.word(row, 9)];
    const [frame, kinds, ...bodies] = [0, 1, 2, 3].map((column) => events.word(row, column));
    return { frame, kinds, bodies, force: events.real(row, 4), time: events.real(row, 5), place: events.vector(row, 6), joint };
  }

  /** Its place among its step's swept impacts, from 1, or 0 if it is none. @param {number} row */
  impactNumber(row) {
    return this.impactNumbers[row];
  }

  /** Writes each body's position, its state and its rotation. @param {number} frame @param {Float32Array} poses */
  pose(frame, poses) {
    for (let body = 0; body < this.about.names.length; body++) {
      const key = this.keyAt(body, frame);
      poses[8 * body + 3] = key < 0 ? GONE : this.keys.word(key, 0) % 4;
      for (let part = 0; key >= 0 && part < 4; part++) {
        if (part < 3) poses[8 * body + part] = this.keys.real(key, 1 + part);
        poses[8 * body + 4 + part] = this.keys.unit(key, 4, part);
      }
    }
  }
}

/** Matches a canvas's pixels to its size on the screen. @param {HTMLCanvasElement} canvas */
function fitCanvas(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}
