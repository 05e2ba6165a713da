// Drawing a boundary on a plan of one of the sources.
import { act, button, count, dialog, field, fill, h, heading, nameInput, select, toast } from '../dom';
import { describe, Plan } from '../plan';
import type { Project, View } from '../project';
import { polygonText, type Shape } from '../rows';
import { Latest, row } from '../transport';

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
  const name = nameInput();
  const body = [field('Name', name, 'Rules call it @b_name.')];
  if (await dialog({ title: 'New boundary', body, confirm: 'Draw' }))
    project.open({ kind: 'boundary', name: name.value });
}

export const boundaryView: View = async (project, place, closed) => {
  const { name } = place;
  const remembered = project.recall('backdrop', place) as { id: string } | null;
  const source = project.source(remembered?.id ?? '') ?? project.vectorSources()[0];
  if (!source) throw new Error('A boundary is drawn on a plan of a source, and there is none yet.');
  const about = await describe(source, closed);
  const [saved] = project.partsOf('boundary').some((part) => part.name === name)
    ? await project.call<Measures & { shapes: Shape[] }>(
        'pg3d_get_boundary',
        { name, srid: about.srid },
        closed,
      )
    : [];

  const plan = new Plan(source, about, closed);
  const rings = saved?.shapes.flatMap((shape) => (shape.type === 'Polygon' ? shape.coordinates : [])) ?? [];
  // Only a plain outline can be edited. Any other shows until a new one is drawn.
  if (rings.length === 1 && rings.flat().length <= 500) plan.corners = rings.flat().slice(0, -1);
  else plan.overlay = saved?.shapes ?? [];
  plan.favour(rings.flat());

  const measures = h('output', 'grow', saved ? describeMeasures(saved) : 'Click on the plan to add corners');
  const measuring = new Latest(closed);
  const outline = () => polygonText(about.srid, plan.corners);
  const store = async () => {
    await project.call('pg3d_set_boundary', { name, geom: outline() });
    toast(`Saved boundary ${name}`);
    await project.reloadAndOpen(place);
  };
  const save = Object.assign(button('Save', store, 'primary'), { disabled: true });
  const measure = async () => {
    const signal = measuring.next();
    plan.overlay = [];
    plan.draw();
    save.disabled = true;
    const found =
      plan.corners.length > 2 &&
      (await row<Measures>('pg3d_measure_boundary', { geom: outline() }, { signal }));
    fill(measures, found ? describeMeasures(found) : 'Click on the plan to add corners');
    save.disabled = !found || Boolean(found.problem);
  };
  const keep = (corners: number) => {
    plan.corners = plan.corners.slice(0, corners);
    return measure();
  };
  plan.onDrag = () => act(measure);
  plan.onClick = (point) => {
    plan.corners.push(point);
    act(measure);
  };
  const backdrop = select(project.sourceChoices(), project.sourceId(source), (id) => {
    project.remember('backdrop', place, { id });
    project.open(place);
  });

  const drop =
    saved && project.dropButton('boundary', name, () => project.call('pg3d_drop_boundary', { name }));
  const bar = h(
    'div',
    'bar',
    measures,
    field('Plan of', backdrop),
    button('Undo corner', () => keep(-1)),
    button('Clear', () => keep(0)),
  );
  return h('div', 'view', heading('Boundary', name, drop, save), bar, plan.element);
};
