// A picture over time, for the events and for the plot.

/** A canvas that spans the frames. Its picture is kept, so that a frame costs only the cursor. */
class Strip {
  /** @param {string} id @param {number} lastFrame @param {(frame: number) => void} clicked
   * @param {(pen: OffscreenCanvasRenderingContext2D, x: (frame: number) => number) => void} paint */
  constructor(id, lastFrame, clicked, paint) {
    this.canvas = element(id, HTMLCanvasElement);
    this.span = Math.max(lastFrame, 1);
    this.paint = paint;
    /** @type {OffscreenCanvas | undefined} */
    this.picture = undefined;
    this.canvas.onclick = (event) => clicked((event.offsetX / this.canvas.clientWidth) * this.span);
  }

  /** @param {number} frame */
  draw(frame) {
    fitCanvas(this.canvas);
    const [{ width, height }, pen] = [this.canvas, this.canvas.getContext("2d")];
    const x = (/** @type {number} */ at) => Math.round((at / this.span) * (width - 2));
    if (!pen || !width) return;
    if (this.picture?.width !== width) {
      this.picture = new OffscreenCanvas(width, height);
      this.paint(/** @type {OffscreenCanvasRenderingContext2D} */ (this.picture.getContext("2d")), x);
    }
    pen.clearRect(0, 0, width, height);
    pen.drawImage(this.picture, 0, 0);
    pen.fillStyle = "#fff";
    pen.fillRect(x(frame), 0, 1, height);
  }
}

/** @param {string} colour */
function swatch(colour) {
  const mark = document.createElement("i");
  mark.style.background = colour;
  return mark;
}
