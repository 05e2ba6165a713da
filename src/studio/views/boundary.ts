// Drawing a boundary on a plan of one of the sources. Its corners are a draft until they are saved.
import { act, button, count, dialog, field, fill, h, heading, select, toast } from '../dom';
import { reference } from '../names';
import { BLANK, describe, Plan } from '../plan';
import type { Project, View } from '../project';
import { polygonText, type Point, type Shape } from '../rows';
import { Latest, row, rows } from '../transport';
import { nameField, partButtons } from './parts';
import { growStreets } from './streets';

interface Measures {
  area: number;
  perimeter: number;
  problem?: string | null;
}

function describeMeasures({ area, perimeter, problem }: Measures): string {
  if (problem) return 'The outline crosses itself';
  const size = area < 1e6 ? `${count(area)} m²` : `${(area / 1e6).toFixed(2)} km²`;
  return `Area ${size} · perimeter ${perimeter < 1e4 ? `${count(perimeter)} m` : `${(perimeter / 1e3).toFixed(1)} km`}`;
}

export async function createBoundary(project: Project): Promise<void> {
  const [input, name] = nameField('boundary');
  if (await dialog({ title: 'New boundary', body: [input], confirm: 'Draw' }))
    project.open({ kind: 'boundary', name: name() });
}

function cornersText(srid: number, corners: Point[]): string {
  return `SRID=${srid};MULTIPOINT${corners.length ? `(${corners.map((point) => point.join(' ')).join(',')})` : ' EMPTY'}`;
}

/** They may have been drawn on a plan in another CRS. */
async function cornersOf(geom: string, srid: number, signal: AbortSignal): Promise<Point[]> {
  const points = await rows<{ shape: Shape }>('pg3d_drawing', { geom, srid }, { signal });
  return points.flatMap(({ shape }) => (shape.type === 'Point' ? [shape.coordinates] : []));
}

export const boundaryView: View = async (project, place, closed) => {
  const { name } = place;
  const { memory } = project;
  const remembered = memory.recall('backdrop', place) as string | null;
  const source = project.source(remembered ?? '') ?? project.vectorSources()[0] ?? project.sources[0];
  const about = source ? await describe(source, closed) : BLANK;
  const [saved] = project.part(place)
    ? await project.call<Measures & { shapes: Shape[] }>(
        'pg3d_get_boundary',
        { name, srid: about.srid },
        closed,
      )
    : [];
  const draft = memory.draft(place) ?? memory.otherDrafts(place)[0];
  const drafted = draft && (await cornersOf(draft.text, about.srid, closed));

  const plan = new Plan(source, about, closed);
  const rings = saved?.shapes.flatMap((shape) => (shape.type === 'Polygon' ? shape.coordinates : [])) ?? [];
  // Only a plain outline can be edited. Any other shows until a new one is drawn.
  if (drafted) plan.corners = drafted;
  else if (rings.length === 1 && rings.flat().length <= 500) plan.corners = rings.flat().slice(0, -1);
  else plan.overlay = saved?.shapes ?? [];
  plan.favour(drafted ?? rings.flat());

  const measures = h('output', 'grow', saved ? describeMeasures(saved) : 'Click on the plan to add corners');
  const measuring = new Latest(closed);
  const outline = () => polygonText(about.srid, plan.corners);
  const reopen = async () => {
    for (const other of memory.otherDrafts(place)) memory.discard(other);
    memory.keepDraft(place, null);
    await project.reloadAndOpen(place);
  };
  const store = async () => {
    await project.call('pg3d_set_boundary', { name, geom: outline() });
    toast(`Saved boundary ${name}`);
    await reopen();
  };
  const save = Object.assign(button('Save', store, 'primary'), { disabled: true });
  const revert = Object.assign(button('Revert', reopen), { disabled: true });
  const grow = button('Grow streets…', () => growStreets(project, name));
  const measure = async () => {
    const signal = measuring.next();
    plan.overlay = [];
    plan.draw();
    [save.disabled, revert.disabled, grow.disabled] = [true, false, true];
    const found =
      plan.corners.length > 2 &&
      (await row<Measures>('pg3d_measure_boundary', { geom: outline() }, { signal }));
    fill(measures, found ? describeMeasures(found) : 'Click on the plan to add corners');
    save.disabled = !found || Boolean(found.problem);
  };
  const edit = (corners: Point[]) => {
    plan.corners = corners;
    memory.keepDraft(place, { text: cornersText(about.srid, corners), basedOn: null });
    project.changed();
    act(measure);
  };
  plan.onDrag = () => edit(plan.corners);
  plan.onClick = (point) => edit([...plan.corners, point]);
  if (drafted) act(measure);
  const backdrop = select(
    [...project.sourceChoices(), ...project.rasterChoices()],
    source && project.sourceId(source),
    (id) => {
      memory.remember('backdrop', place, id);
      project.open(place);
    },
  );

  const bar = h(
    'div',
    'bar',
    measures,
    source && field('Plan of', backdrop),
    button('Undo corner', () => edit(plan.corners.slice(0, -1))),
    button('Clear', () => edit([])),
  );
  const usage = h('code', {}, reference('boundary', name));
  const header = heading(
    'Boundary',
    name,
    usage,
    ...partButtons(project, place),
    saved && grow,
    saved && revert,
    save,
  );
  return h('div', 'view', header, bar, plan.element);
};
