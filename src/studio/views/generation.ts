// A stored generation: the city, its figures and its problems.
import { act, button, count, dialog, explain, facts, fill, h, heading, toast } from '../dom';
import type { Project, View } from '../project';
import {
  boxText,
  isDraftName,
  type Extent,
  type Generation,
  type Picked,
  type Problem,
  type Tilesets,
} from '../rows';
import { DatabaseError, isAbort, Latest, row } from '../transport';
import { problemList, showPicked, type Jump } from '../viewer/inspector';
import { Backdrop } from '../viewer/relief';
import { stream } from '../viewer/stream';
import { Viewer, type Hit } from '../viewer/viewer';
import { exportCity } from './export';
import { generate, watched } from './generate';
import { pickAgain } from './preview';
import { placeOfRule } from './rules';

/** Derives the picked row again from the recorded rules, this time with its tree. Undefined if that differs. */
async function retrace(project: Project, stored: Generation, picked: Picked, hit: Hit, signal: AbortSignal) {
  const { rules, source, layers, start, key, geom, z_unit, seed, max_iterations, params } = stored.arguments;
  if (!picked.bounds) return undefined;
  const [west, south, east, north] = picked.bounds;
  const boundary = boxText(stored.srid, [west - 1, south - 1, east + 1, north + 1]);
  const recipe = { rules, source, layers, start, key, geom, z_unit, seed, max_iterations, params, boundary };
  const draft = { ...recipe, draft: stored.rule_sources?.[rules], srid: stored.srid || undefined };
  const again = await pickAgain(project, draft, hit, signal).catch((error: unknown) => {
    if (error instanceof DatabaseError) return undefined;
    throw error;
  });
  const same =
    again?.symbol === picked.symbol && JSON.stringify(again.rings) === JSON.stringify(picked.rings);
  return same
    ? again.steps.map((step) => (isDraftName(step.rule_set) ? { ...step, rule_set: rules } : step))
    : undefined;
}

async function refresh(project: Project, generation: string): Promise<void> {
  const meter = h('div', 'meter');
  const submit = async (signal: AbortSignal) => {
    const args = { project: project.name, generation };
    const changes = await watched<Record<string, number>>(meter, 'pg3d_refresh', args, signal);
    toast(
      ['added', 'changed', 'deleted', 'rederived']
        .map((what) => `${count(changes[what] ?? 0)} ${what}`)
        .join(', '),
    );
  };
  const body = [
    h('p', {}, 'Derives again the rows that have changed in the sources, and their neighbours.'),
    meter,
  ];
  if (await dialog({ title: `Refresh ${generation}`, body, confirm: 'Refresh', submit }))
    await project.reloadAndOpen({ kind: 'generation', name: generation });
}

/** The middle of a city that is too large to show at once. */
function downtown({ extent, origin, overview }: Tilesets): Extent | null {
  if (!extent || !overview?.length) return extent;
  const median = (axis: number) =>
    overview.filter((_, i) => i % 2 === axis).sort((a, b) => a - b)[overview.length >> 2] ?? 0;
  const [x, y] = [origin[0] + median(0), origin[1] + median(1)];
  return [x - 200, y - 200, extent[2], x + 200, y + 200, extent[2] + 20];
}

export const generationView: View = async (project, { name }, closed) => {
  const which = { project: project.name, generation: name };
  const [stored, city, problems] = await Promise.all([
    row<Generation>('pg3d_get_generation', which, { signal: closed }),
    row<Tilesets>('pg3d_tileset', which, { signal: closed }),
    project.call<Problem>('pg3d_problems', which, closed),
  ]);
  const { rules, source, seed, params, trace } = stored.arguments;
  const viewer = new Viewer(closed);
  const jump: Jump = (ruleSet, line, layer) =>
    project.open(placeOfRule(project, ruleSet, line, layer, rules));
  const [streaming, picking] = [new Latest(closed), new Latest(closed)];
  let iteration: number | undefined;

  const show = (chosen?: number) => {
    const signal = streaming.next();
    const idle = city.overview
      ? 'Detail loads as you come near. Click a face to see what made it'
      : 'Click a face to see what made it';
    let failed = '';
    iteration = chosen;
    showPicked(viewer, undefined, jump);
    fill(viewer.status, city.extent ? 'Loading…' : 'This generation is empty');
    stream(viewer, city, { ...which, iteration }, signal, (waiting, failure) => {
      if (failure && !isAbort(failure)) failed = explain(failure);
      if (signal.aborted) return;
      viewer.element.ariaBusy = String(waiting > 0);
      fill(viewer.status, waiting ? 'Loading tiles…' : failed || idle);
      if (waiting) failed = '';
    });
  };
  viewer.onPick = async (hit) => {
    const signal = picking.next();
    const [picked] = hit
      ? await project.call<Picked>('pg3d_pick', { ...which, ...hit, iteration }, signal)
      : [];
    showPicked(viewer, picked, jump, trace ? undefined : 'Tracing…');
    if (!hit || !picked || trace) return;
    const steps = await retrace(project, stored, picked, hit, signal);
    const note = steps
      ? undefined
      : 'Its rules or source have changed since, so the earlier steps are not known.';
    if (!viewer.card.hidden) showPicked(viewer, { ...picked, steps: steps ?? picked.steps }, jump, note);
  };
  show();
  act(() => new Backdrop(project, viewer).show(city, stored.srid, closed));
  requestAnimationFrame(() => viewer.fit(downtown(city)));
  viewer.setIterations(stored.iterations ?? 0, trace ? show : undefined);

  const side = h(
    'div',
    'side',
    !stored.finished &&
      h('p', 'failure', 'This generation is unfinished. Run pg3d generate again to resume it.'),
    facts([
      ['Rules', button(rules, () => project.open({ kind: 'rules', name: rules }), 'link')],
      ['Source', source ?? 'The layers'],
      ['Rows', count(stored.features)],
      ['Shapes', count(stored.shapes)],
      ['Polygons', count(stored.polygons)],
      ['SRID', `${stored.srid || 'None'}`],
      ['Seed', `${seed ?? 0}`],
      ...Object.entries(params ?? {}).map(([attribute, value]): [string, string] => [
        `@${attribute}`,
        JSON.stringify(value),
      ]),
    ]),
    h('h3', {}, stored.problems ? count(stored.problems, 'problem') : 'No problems'),
    h(
      'ul',
      { className: 'problems', ariaLabel: 'Problems' },
      ...problemList(viewer, problems, stored.problems ?? 0, jump),
    ),
  );
  const header = heading(
    'Generation',
    name,
    project.dropButton('generation', name, () => project.call('pg3d_drop_generation', which)),
    button('Refresh…', () => refresh(project, name)),
    button('Generate again…', () => generate(project, stored.arguments, name)),
    button('Export…', () => exportCity(project, name, Object.keys(city.tilesets)), 'primary'),
  );
  return h('div', 'view', header, h('div', 'split', viewer.element, side));
};
