// A camera that orbits a point, with y up.

const FIELD_OF_VIEW = 0.7;
/** A press that moves fewer pixels than this is a click. */
const CLICK_SLOP = 4;

/** @param {number[]} values @param {number} share */
function quantile(values, share) {
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  return sorted[Math.round(share * (sorted.length - 1))] ?? 0;
}

/** The least and the most, less those that lie far from the rest, as a stray shot does. @param {number[]} values */
function usualRange(values) {
  const [least, low, high, most] = [0.02, 0.25, 0.75, 0.98].map((share) => quantile(values, share));
  return [Math.max(least, low - 2 * (high - low)), Math.min(most, high + 2 * (high - low))];
}

class Camera {
  /** Frames where the bodies that move spend most of their time. @param {Replay} replay */
  constructor(replay) {
    const { shapes, keys } = replay;
    const rows = Array.from({ length: shapes.count }, (_, row) => row);
    const moving = rows.filter((row) => [1, 2].includes(shapes.real(row, 3)));
    const subjects = moving.length ? moving : rows;
    const bodies = subjects.length ? subjects.map((row) => shapes.real(row, 0)) : [...replay.about.names.keys()];
    const samples = Math.ceil(2000 / (bodies.length + 1)) + 1;
    const seen = bodies
      .flatMap((body) => Array.from({ length: samples }, (_, at) => replay.keyAt(body, Math.round((replay.lastFrame * at) / (samples - 1)))))
      .filter((key) => key >= 0 && keys.word(key, 0) % 4 !== GONE);
    const ranges = [1, 2, 3].map((axis) => usualRange(seen.map((key) => keys.real(key, axis))));
    const sizes = subjects.filter((row) => shapes.real(row, 7) < 3).map((row) => Math.hypot(...shapes.vector(row, 12)));
    /** That of a typical body, in metres. */
    this.size = quantile(sizes, 0.5) || 0.5;
    this.target = ranges.map(([low, high]) => (low + high) / 2);
    this.distance = 1.5 * Math.hypot(...ranges.map(([low, high]) => high - low)) + 6 * this.size;
    this.yaw = 0.5;
    this.pitch = 0.4;
  }

  /** Its right, its up, and the way that it looks from. */
  axes() {
    const [sy, cy, sp, cp] = [Math.sin(this.yaw), Math.cos(this.yaw), Math.sin(this.pitch), Math.cos(this.pitch)];
    return [[cy, 0, -sy], [-sy * sp, cp, -cy * sp], [sy * cp, sp, cy * cp]];
  }

  eye() {
    return this.target.map((at, axis) => at + this.axes()[2][axis] * this.distance);
  }

  /** From a point less the eye to clip space, by columns. @param {number} aspect */
  matrix(aspect) {
    const [right, up, back] = this.axes();
    const [focus, near] = [1 / Math.tan(FIELD_OF_VIEW / 2), 0.02 * this.distance];
    const columns = [0, 1, 2].flatMap((axis) => [(right[axis] * focus) / aspect, up[axis] * focus, -back[axis], -back[axis]]);
    return [...columns, 0, 0, -2 * near, 0];
  }

  /** @param {HTMLCanvasElement} canvas @param {() => void} moved @param {(x: number, y: number) => void} clicked */
  follow(canvas, moved, clicked) {
    let travel = 0;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      travel = 0;
    };
    canvas.onpointerup = (event) => {
      if (travel < CLICK_SLOP && event.button === 0) clicked(event.offsetX, event.offsetY);
    };
    canvas.onpointermove = ({ buttons, shiftKey, movementX, movementY }) => {
      if (!buttons) return;
      travel += Math.hypot(movementX, movementY);
      if (buttons === 1 && !shiftKey) {
        this.yaw -= 0.006 * movementX;
        this.pitch = Math.max(-1.55, Math.min(1.55, this.pitch + 0.006 * movementY));
      } else {
        const [[right, up], scale] = [this.axes(), (FIELD_OF_VIEW * this.distance) / canvas.clientHeight];
        this.target = this.target.map((at, axis) => at + scale * (up[axis] * movementY - right[axis] * movementX));
      }
      moved();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.distance *= Math.exp(0.15 * Math.sign(event.deltaY));
      moved();
    };
  }
}
