// Reads the tables that `mod.rs` writes. Frames count from 0, and each is the end of one step.

/** @typedef {[number, number, number]} Vector */
/**
 * @typedef {object} About
 * @property {string} title
 * @property {number} timestep
 * @property {number[]} steps
 * @property {string[]} kinds
 * @property {string[]} names
 * @property {number[]} keyCounts
 * @property {[number, number][]} meshSizes Vertices and triangles.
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

const GONE = 2;

class Replay {
  constructor() {
    /** @type {About} */
    this.about = JSON.parse(element("about", HTMLScriptElement).text);
    this.lastFrame = Math.max(this.about.steps.length - 1, 0);
    this.keys = new Table("keys", 7);
    this.meshes = new Table("meshes", 3);
    this.shapes = new Table("shapes", 16);
    this.points = new Table("points", 7);
    this.segments = new Table("segments", 7);
    this.events = new Table("events", 5);
    this.firstKeys = [0];
    this.about.keyCounts.forEach((count, body) => this.firstKeys.push(this.firstKeys[body] + count));
  }

  /** The key that holds in a frame, or −1 before the body's first. @param {number} body @param {number} frame */
  keyAt(body, frame) {
    const after = this.keys.search(4 * (frame + 1), this.firstKeys[body], this.firstKeys[body + 1]);
    return after > this.firstKeys[body] ? after - 1 : -1;
  }

  /** In newtons. @param {number} body @param {number} frame */
  forceAt(body, frame) {
    const key = this.keyAt(body, frame);
    return key < 0 ? 0 : this.keys.real(key, 6);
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

/** @param {number} newtons */
function describeForce(newtons) {
  const [scale, unit] = newtons >= 1e6 ? [1e6, "MN"] : newtons >= 1e3 ? [1e3, "kN"] : [1, "N"];
  return `${Number((newtons / scale).toPrecision(3))} ${unit}`;
}

/** Matches a canvas's pixels to its size on the screen. @param {HTMLCanvasElement} canvas */
function fitCanvas(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}
