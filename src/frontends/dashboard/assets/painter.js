// Draws frames on a canvas. One that arrives while another decodes replaces any that was waiting.

export class Painter {
  /** @type {LiveFrame | undefined} the frame on the canvas */
  shown;
  /** @type {LiveFrame | undefined} */
  #next;
  #decoding = false;
  #clearings = 0;

  /** @param {HTMLCanvasElement} canvas @param {number} [widest] */
  constructor(canvas, widest = Infinity) {
    this.canvas = canvas;
    this.widest = widest;
  }

  /** @param {LiveFrame} frame */
  async paint(frame) {
    this.#next = frame;
    if (this.#decoding) return;
    this.#decoding = true;
    while (this.#next) {
      const [next, clearings, image] = [this.#next, this.#clearings, new Image()];
      this.#next = undefined;
      image.src = next.image;
      const decoded = await image.decode().then(() => true, () => false);
      if (decoded && clearings === this.#clearings) this.#draw(next, image);
    }
    this.#decoding = false;
  }

  clear() {
    this.#clearings++;
    this.shown = this.#next = undefined;
    this.canvas.width = 0;
  }

  /** @param {LiveFrame} frame @param {HTMLImageElement} image */
  #draw(frame, image) {
    const width = Math.min(frame.viewportWidth, this.widest);
    const height = Math.round((width * frame.viewportHeight) / frame.viewportWidth);
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    const context = this.canvas.getContext('2d');
    if (!context) return;
    context.imageSmoothingQuality = 'medium';
    context.drawImage(image, 0, 0, width, height);
    this.shown = frame;
  }
}
