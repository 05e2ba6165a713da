// A source seen from above, to pan and zoom, with an outline over it.
import { act, count, debounced, fill, h } from './dom';
import { boxText, type Box, type Point, type Shape, type Source, type SourceFacts } from './rows';
import { Latest, row, rows } from './transport';

const MAX_ROWS = 40000;
const HANDLE_PIXELS = 9;

/** A square kilometre with no CRS, to draw on where there is no source. */
export const BLANK: SourceFacts = {
  rows: 0,
  srid: 0,
  crs: null,
  degrees: false,
  extent: [0, 0, 1000, 1000],
  columns: [],
  sample: [],
  query: null,
  dimension: null,
};

export function describe(source: Source, signal?: AbortSignal): Promise<SourceFacts> {
  return row<SourceFacts>('pg3d_describe_source', { source: source.source, geom: source.geom }, { signal });
}

/** Metres for each unit of x and of y, near enough for drawing. */
export function unitSizes(degrees: boolean, latitude: number): Point {
  return degrees ? [111320 * Math.cos((latitude * Math.PI) / 180), 111320] : [1, 1];
}

function ringsOf(shape: Shape): Point[][] {
  if (shape.type === 'Polygon') return shape.coordinates;
  return shape.type === 'LineString' ? [shape.coordinates] : [[shape.coordinates]];
}

export class Plan {
  private readonly canvas = h('canvas', { tabIndex: 0, ariaLabel: 'Plan' });
  private readonly note = h('div', 'chip bottom');
  readonly element = h('div', 'plan', this.canvas, this.note);

  /** Drawn over the source. */
  overlay: Shape[] = [];
  /** An outline whose corners can be dragged. */
  corners: Point[] = [];
  onClick?: (point: Point) => void;
  onDrag?: () => void;

  private readonly backdrop = h('canvas');
  private drawnAt?: { centre: Point; scale: number };
  private shapes: Shape[] = [];
  private partial = false;
  private centre: Point = [0, 0];
  private scale = 0; // pixels for each unit of y
  private readonly squash: number;
  private home: Box;
  private readonly loading: Latest;
  private readonly settle = debounced(120, () => {
    this.drawBackdrop();
    return this.partial ? this.load(boxText(this.facts.srid, this.visible())) : undefined;
  });

  constructor(
    private readonly source: Source | undefined,
    readonly facts: SourceFacts,
    closed: AbortSignal,
  ) {
    this.home = facts.extent ?? [0, 0, 100, 100];
    const [across, up] = unitSizes(facts.degrees, (this.home[1] + this.home[3]) / 2);
    this.squash = across / up;
    this.loading = new Latest(closed);
    const observer = new ResizeObserver(() => this.resize());
    observer.observe(this.element);
    closed.addEventListener('abort', () => observer.disconnect());
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.onwheel = (event) => this.zoom(event);
    fill(this.note, 'Loading…');
    act(() => this.load(null));
  }

  /** Starts with these in view, if they are small beside the source. */
  favour(points: Point[]): void {
    if (points.length < 3) return;
    const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
    const least = (values: number[]) => values.reduce((a, b) => Math.min(a, b));
    const most = (values: number[]) => values.reduce((a, b) => Math.max(a, b));
    const margin = (most(ys) - least(ys)) / 2;
    this.home = [least(xs) - margin, least(ys) - margin, most(xs) + margin, most(ys) + margin];
  }

  private async load(within: string | null): Promise<void> {
    const args = { source: this.source?.source, geom: this.source?.geom, within, max_rows: MAX_ROWS };
    const found = this.source
      ? await rows<{ shape: Shape }>('pg3d_plan', args, { signal: this.loading.next() })
      : [];
    this.shapes = found.map(({ shape }) => shape);
    this.partial = this.facts.rows > MAX_ROWS;
    const cut = this.partial && found.length >= MAX_ROWS;
    fill(
      this.note,
      !this.source && 'Open land of about a square kilometre. ',
      cut ? `Only ${count(MAX_ROWS)} rows are drawn; zoom in for the rest` : 'Drag to pan, scroll to zoom',
    );
    this.drawBackdrop();
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height) return;
    for (const canvas of [this.canvas, this.backdrop])
      [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    if (!this.scale) {
      const [west, south, east, north] = this.home;
      const least = this.facts.degrees ? 1e-4 : 10;
      this.centre = [(west + east) / 2, (south + north) / 2];
      this.scale =
        0.92 / Math.max(((east - west) * this.squash) / width, Math.max(north - south, least) / height);
    }
    this.drawBackdrop();
  }

  private toScreen([x, y]: Point): Point {
    return [
      (x - this.centre[0]) * this.scale * this.squash + this.element.clientWidth / 2,
      (this.centre[1] - y) * this.scale + this.element.clientHeight / 2,
    ];
  }

  private toWorld(x: number, y: number): Point {
    return [
      this.centre[0] + (x - this.element.clientWidth / 2) / this.scale / this.squash,
      this.centre[1] - (y - this.element.clientHeight / 2) / this.scale,
    ];
  }

  private visible(): Box {
    return [...this.toWorld(0, this.element.clientHeight), ...this.toWorld(this.element.clientWidth, 0)];
  }

  private paint(
    canvas: HTMLCanvasElement,
    shapes: Shape[],
    inside: string,
    edge: string,
    width: number,
  ): void {
    const pen = canvas.getContext('2d');
    if (!pen) return;
    const [left, top] = this.toWorld(0, 0);
    const [across, down] = [this.scale * this.squash, this.scale];
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(pen, { fillStyle: inside, strokeStyle: edge, lineWidth: width, lineJoin: 'round' });
    for (const shape of shapes) {
      pen.beginPath();
      for (const ring of ringsOf(shape))
        ring.forEach(([x, y], i) => {
          const at: Point = [(x - left) * across, (top - y) * down];
          if (shape.type === 'Point') pen.arc(...at, 1.5 + width * 1.5, 0, 2 * Math.PI);
          else if (i) pen.lineTo(...at);
          else pen.moveTo(...at);
        });
      if (shape.type !== 'LineString') pen.fill('evenodd');
      pen.stroke();
    }
  }

  private drawBackdrop(): void {
    if (!this.scale) return;
    this.backdrop.getContext('2d')?.reset();
    this.paint(this.backdrop, this.shapes, '#c9d3df', '#66788f', 0.6);
    this.drawnAt = { centre: this.centre, scale: this.scale };
    this.draw();
  }

  /** While the view moves, the last picture of the source moves with it. */
  draw(): void {
    const pen = this.canvas.getContext('2d');
    if (!pen || !this.drawnAt) return;
    const grown = this.scale / this.drawnAt.scale;
    const [x, y] = this.toScreen(this.drawnAt.centre);
    const [width, height] = [this.element.clientWidth * grown, this.element.clientHeight * grown];
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.drawImage(this.backdrop, x - width / 2, y - height / 2, width, height);
    const outline: Shape = { type: 'Polygon', coordinates: [[...this.corners, ...this.corners.slice(0, 1)]] };
    const handles = this.corners.map((coordinates): Shape => ({ type: 'Point', coordinates }));
    this.paint(this.canvas, [...this.overlay, outline], '#e8833a33', '#d9660f', 2);
    this.paint(this.canvas, handles, '#fff', '#d9660f', 2);
  }

  private zoom(event: WheelEvent): void {
    event.preventDefault();
    const before = this.toWorld(event.offsetX, event.offsetY);
    this.scale *= Math.exp(-Math.max(-200, Math.min(200, event.deltaY * (event.deltaMode ? 30 : 1))) / 400);
    const after = this.toWorld(event.offsetX, event.offsetY);
    this.centre = [this.centre[0] + before[0] - after[0], this.centre[1] + before[1] - after[1]];
    this.draw();
    this.settle();
  }

  private press(down: PointerEvent): void {
    if (down.button === 2) return;
    const distance = ([x, y]: Point) => Math.hypot(x - down.offsetX, y - down.offsetY);
    const corner = this.corners.findIndex((point) => distance(this.toScreen(point)) < HANDLE_PIXELS);
    const held = this.toWorld(down.offsetX, down.offsetY);
    let moved = false;
    this.canvas.setPointerCapture(down.pointerId);
    this.canvas.onpointermove = (event) => {
      moved ||= distance([event.offsetX, event.offsetY]) > 4;
      if (!moved) return;
      const now = this.toWorld(event.offsetX, event.offsetY);
      if (corner >= 0) this.corners[corner] = now;
      else this.centre = [this.centre[0] + held[0] - now[0], this.centre[1] + held[1] - now[1]];
      this.draw();
    };
    this.canvas.onpointerup = () => {
      this.canvas.onpointermove = this.canvas.onpointerup = null;
      if (moved && corner >= 0) this.onDrag?.();
      else if (moved) this.settle();
      else if (corner < 0) this.onClick?.(held);
    };
  }
}
