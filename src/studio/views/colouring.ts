// Colouring a generation by a report, by sunlight or by what a point sees. The result is a painted copy.
import { amount, button, dialog, field, fill, h, select, type Child, type Choice } from '../dom';
import type { Project } from '../project';
import type { Generation, Painting, Report } from '../rows';
import type { Viewer } from '../viewer/viewer';
import { watched } from './progress';

const EYE_HEIGHT = 1.6;
const MEASURES: Record<string, string | undefined> = {
  sun_hours: 'Hours of sun',
  kwh_m2: 'Solar energy, kWh/m²',
  sky_view: 'Share of the sky',
  hours_lost: 'Hours of sun lost',
  visible: 'Share in sight',
};

export function legend({
  color_by,
  report,
  low,
  high,
  colors,
  labels,
  since,
}: Painting): HTMLElement | false {
  const swatch = (background: string, className: string) => {
    const element = h('span', className);
    element.style.background = background;
    return element;
  };
  const key = labels?.map((label, i) => h('div', 'row', swatch(colors[i] ?? '', 'swatch'), label)) ?? [
    swatch(`linear-gradient(to right, ${colors.join(', ')})`, 'ramp'),
    h('div', 'ends', ...[low, (low + high) / 2, high].map((value) => h('span', {}, amount(value)))),
  ];
  const title = report ?? MEASURES[color_by ?? ''] ?? color_by;
  const span =
    !report && /hours|kwh/.test(color_by ?? '') && since !== undefined && ` on ${since.slice(0, 10)}`;
  return (
    title !== null &&
    h('figure', { className: 'chip legend', ariaLabel: 'Legend' }, h('b', {}, title, span), ...key)
  );
}

/** The name of a generation has at most 48 bytes. */
function copyName(generation: string): string {
  const letters = Array.from(generation);
  while (new TextEncoder().encode(letters.join('')).length > 39) letters.pop();
  return `${letters.join('')}_coloured`;
}

export class Colouring {
  readonly element = h('div', 'stack');
  /** The generation that the colours are of. */
  private readonly base: string;

  constructor(
    private readonly project: Project,
    name: string,
    private readonly stored: Generation,
    private readonly viewer: Viewer,
  ) {
    this.base = stored.arguments.painted?.generation ?? name;
  }

  offer(reports: Report[]): void {
    const { project, base } = this;
    const { painted } = this.stored.arguments;
    const scenario = project.part({ kind: 'generation', name: base })?.details?.arguments.generations;
    const measures = ['sun_hours', 'kwh_m2', 'sky_view', ...(scenario ? ['hours_lost'] : [])];
    const menu = select(
      [
        ['', 'Choose…'],
        ...measures.map((measure): Choice => [measure, MEASURES[measure] ?? '']),
        ...reports.map(({ report }): Choice => [`:${report}`, `Report: ${report}`]),
      ],
      '',
      (choice) => {
        menu.value = '';
        return choice.startsWith(':')
          ? this.paint(`Colour by ${choice.slice(1)}`, () => ({ report: choice.slice(1) }))
          : this.light(choice);
      },
    );
    const plain = painted && button('Own colours', () => this.open(base));
    const sight = button(
      'Viewshed',
      () => this.sight(),
      '',
      'Colour what is seen from a point that you click',
    );
    if (project.part({ kind: 'generation', name: base }))
      fill(this.element, field('Colour by', menu), h('div', 'row', sight, plain));
  }

  private async open(name: string): Promise<void> {
    this.viewer.handOver();
    await this.project.reloadAndOpen({ kind: 'generation', name });
  }

  /** Without fields to fill in, it starts at once. */
  private async paint(title: string, question: () => object, fields?: Child[]): Promise<void> {
    const [name, meter] = [copyName(this.base), h('div', 'meter')];
    const submit = (signal: AbortSignal) =>
      watched(
        meter,
        'pg3d_color_by',
        { project: this.project.name, generation: this.base, name, ...question() },
        signal,
      );
    const body = [
      ...(fields ?? []),
      h('small', {}, `The result is the generation ${name}, which can be exported.`),
      meter,
    ];
    if (await dialog({ title, body, confirm: 'Colour', submit, atOnce: !fields })) await this.open(name);
  }

  private async light(measure: string): Promise<void> {
    const { project } = this;
    const energy = measure === 'kwh_m2';
    if (energy && !project.partsOf('weather').length)
      throw new Error('Solar energy needs a weather file. Drop an EPW file for the area on this page.');
    const weather = select(project.choices('weather'));
    const day = h('input', { type: 'date', value: energy ? '' : this.viewer.sun.date });
    const area = select([['', 'Everything'], ...project.choices('boundary')]);
    const question = () => ({
      measure,
      weather: energy ? weather.value : undefined,
      boundary: area.value || undefined,
      ...(day.valueAsDate &&
        measure !== 'sky_view' && {
          since: day.valueAsDate,
          until: new Date(day.valueAsNumber + 24 * 3600e3),
        }),
    });
    await this.paint(MEASURES[measure] ?? '', question, [
      energy && field('Weather', weather),
      measure !== 'sky_view' && field('Day', day, 'Leave it empty for a whole year.'),
      field('Area', area, 'What lies outside it still casts shade.'),
    ]);
  }

  /** The eye is at a person's height over a floor, or just in front of a wall. */
  private async sight(): Promise<void> {
    const spot = await this.viewer.askPoint('Click where the eye is to be. Esc cancels');
    if (!spot) return;
    const { at, normal } = spot;
    const eye =
      normal[2] > 0.3
        ? [at[0], at[1], at[2] + EYE_HEIGHT]
        : at.map((each, i) => each + (normal[i] ?? 0) * 0.3);
    await this.paint('Viewshed', () => ({ measure: 'visible', eye }));
  }
}
