// The sun's controls. The database says where it stands over the city through the chosen day.
import { Vector3, MathUtils } from 'three';
import { act, field, fill, h, slider } from '../dom';
import type { Point } from '../rows';
import { Latest, rows } from '../transport';
import type { Stage } from './stage';

interface Station {
  hour: number;
  bearing: number;
  elevation: number;
}

/** They hold from one view to the next. */
const chosen = { day: `${new Date().getFullYear()}-06-21`, hour: 11 };

export class SunControls {
  private readonly day = h('input', { type: 'date', value: chosen.day, required: true, ariaLabel: 'Date' });
  private readonly clock = h('output', { ariaLabel: 'Sun’s place' });
  private readonly hour = slider([0, 24, 0.25], chosen.hour, (hour) => this.choose({ hour }));
  readonly element = h(
    'div',
    { className: 'chip', title: 'Local mean time' },
    field('Sun', this.hour),
    this.day,
    this.clock,
  );
  private readonly asking: Latest;
  private place = '';
  private path: Station[] = [];

  constructor(
    private readonly stage: Stage,
    closed: AbortSignal,
  ) {
    this.asking = new Latest(closed);
    this.day.onchange = () => {
      if (this.day.checkValidity()) chosen.day = this.day.value;
      act(() => this.ask());
    };
  }

  get date(): string {
    return chosen.day;
  }

  /** The position is rounded, so that most changes of a city ask nothing. */
  locate(srid: number, at: Point): void {
    const rounded = at.map((each) => (Math.abs(each) > 1000 ? Math.round(each / 1000) * 1000 : each));
    if (this.place !== (this.place = `SRID=${srid};POINT(${srid ? rounded.join(' ') : '0 0'})`))
      act(() => this.ask());
  }

  private async ask(): Promise<void> {
    if (!this.place) return;
    this.path = await rows(
      'pg3d_sun_path',
      { place: this.place, day: chosen.day },
      { signal: this.asking.next() },
    );
    this.choose({});
  }

  private choose(changes: Partial<typeof chosen>): void {
    const { hour } = Object.assign(chosen, changes);
    const station = this.path.find((each) => each.hour === hour);
    if (!station) return;
    const { bearing, elevation } = station;
    const time = `${Math.floor(hour)}:${String((hour % 1) * 60).padStart(2, '0')}`;
    fill(this.clock, `${time} · ${elevation > 0 ? `${Math.round(elevation)}° high` : 'night'}`);
    const [down, round] = [MathUtils.degToRad(90 - elevation), MathUtils.degToRad(180 - bearing)];
    this.stage.sunward = new Vector3().setFromSphericalCoords(1, down, round);
    this.stage.redraw();
  }
}
