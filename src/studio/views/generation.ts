// A stored generation: the city, its figures and its problems.
import { act, button, count, debounced, dialog, facts, fill, h, heading, toast, type Child } from '../dom';
import type { Project, View } from '../project';
import {
  builtRows,
  type Box,
  type Cause,
  type Fields,
  type Generation,
  type Picked,
  type Problem,
  type Report,
  type Tilesets,
} from '../rows';
import { Latest, row } from '../transport';
import { showPicked, showRow, type Jump } from '../viewer/inspector';
import { causeItems, problemItem } from '../viewer/problems';
import { Backdrop } from '../viewer/relief';
import { stream } from '../viewer/stream';
import { Viewer } from '../viewer/viewer';
import { Colouring, legend } from './colouring';
import { comparison } from './comparing';
import { exportCity } from './export';
import { generateAgain } from './generate';
import { partButtons } from './parts';
import { watched } from './progress';
import { openAsItWas, retrace } from './recorded';
import { placeOfRule } from './rules';

const PAGE_ROWS = 100;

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

function origins(
  project: Project,
  name: string,
  { arguments: made, changed_rules }: Generation,
): [string, Child][] {
  const link = (generation: string) =>
    button(generation, () => project.open({ kind: 'generation', name: generation }), 'link');
  if (made.painted) return [['Copy of', link(made.painted.generation)]];
  if (made.generations) return [['Scenario of', h('span', 'row', ...made.generations.map(link))]];
  const { rules, source, boundary, seed, params } = made;
  const text = button(rules, () => openAsItWas(project, name, { kind: 'rules', name: rules }), 'link');
  return [
    ['Rules', h('span', {}, text, changed_rules.length > 0 && h('small', {}, ' changed since'))],
    ['Source', source ?? 'The layers'],
    ['Area', boundary?.includes('(') ? 'A given outline' : (boundary ?? 'Everything')],
    ['Seed', `${seed ?? 0}`],
    ...Object.entries(params ?? {}).map(([attribute, value]): [string, string] => [
      `@${attribute}`,
      JSON.stringify(value),
    ]),
  ];
}

function totals(stored: Generation): [string, Child][] {
  const { layers, shapes, polygons, srid } = stored;
  const note = ({ rows, built }: (typeof layers)[number]) =>
    built === rows ? count(rows) : built ? `${count(built)} of ${count(rows)}` : `none of ${count(rows)}`;
  const whole = layers.length === 1 && layers[0]?.rows === builtRows(stored);
  return [
    ['Rows', count(builtRows(stored))],
    ...(whole ? [] : layers).map((layer): [string, Child] => [
      `· ${layer.layer}`,
      h('small', {}, `${note(layer)} built`),
    ]),
    ['Shapes', count(shapes)],
    ...(polygons === null ? [] : [['Polygons', count(polygons)] satisfies [string, string]]),
    ['SRID', `${srid || 'None'}`],
  ];
}

function problemPanel(
  project: Project,
  generation: string,
  causes: Cause[],
  viewer: Viewer,
  jump: Jump,
  closed: AbortSignal,
) {
  const [finding, searching] = [new Latest(closed), new Latest(closed)];
  const find = async ({ layer, source_id, extent }: Problem) => {
    if (extent) viewer.flyTo(extent);
    const near = extent && [extent[0], extent[1], extent[3], extent[4]];
    const args = { project: project.name, generation, layer, source_id, near };
    const { fields, bounds } = await row<{ fields: Fields | null; bounds: Box | null }>(
      'pg3d_source_row',
      args,
      { signal: finding.next() },
    );
    if (!extent && bounds) viewer.flyOver(bounds);
    showRow(viewer, layer, source_id, fields);
  };
  const ask = (args: object, signal = closed) =>
    project.call<Problem>('pg3d_problems', { generation, max_rows: PAGE_ROWS, ...args }, signal);
  const all = causeItems(causes, { rowsOf: (cause, skip) => ask({ of_cause: cause, skip }), find, jump });
  const list = h('ul', { className: 'problems', ariaLabel: 'Problems' }, ...all);
  const search = h('input', {
    type: 'search',
    placeholder: 'A row’s key, or words',
    ariaLabel: 'Find a problem',
  });
  search.oninput = debounced(200, async () => {
    const signal = searching.next();
    const found = search.value && (await ask({ search: search.value.trim() }, signal));
    fill(
      list,
      ...(found ? found.map((problem) => problemItem(problem, find)) : all),
      found && !found.length && h('li', {}, 'None'),
    );
  });
  const total = causes.reduce((sum, { problems }) => sum + problems, 0);
  return [h('h3', {}, total ? count(total, 'problem') : 'No problems'), total > 1 && search, list];
}

export const generationView: View = async (project, place, closed) => {
  const { name } = place;
  const which = { project: project.name, generation: name };
  const [stored, city, causes] = await Promise.all([
    row<Generation>('pg3d_get_generation', which, { signal: closed }),
    row<Tilesets>('pg3d_tileset', which, { signal: closed }),
    project.call<Cause>('pg3d_problem_causes', which, closed),
  ]);
  const { rules, trace, painted, generations } = stored.arguments;
  const derived = !painted && !generations;
  const viewer = new Viewer(closed);
  const jump: Jump = (ruleSet, line, layer) =>
    act(() => derived && openAsItWas(project, name, placeOfRule(project, ruleSet, line, layer, rules)));
  const [streaming, picking] = [new Latest(closed), new Latest(closed)];
  let iteration: number | undefined;

  const show = (chosen?: number) => {
    iteration = chosen;
    showPicked(viewer, undefined, jump);
    viewer.tell(city.extent ? 'Loading…' : 'This generation is empty');
    viewer.show(city, stream(viewer, city, { ...which, iteration }, streaming.next()), stored.srid);
  };
  viewer.onPick = async (hit) => {
    const signal = picking.next();
    const [picked] = hit
      ? await project.call<Picked>('pg3d_pick', { ...which, ...hit, iteration }, signal)
      : [];
    const tracing = derived && !trace;
    showPicked(viewer, picked, jump, tracing ? 'Tracing…' : undefined);
    if (!hit || !picked || !tracing) return;
    const steps = await retrace(project, stored, picked, hit, signal);
    const note = steps
      ? undefined
      : 'Its rules or source have changed since, so the earlier steps are not known.';
    if (!viewer.card.hidden) showPicked(viewer, { ...picked, steps: steps ?? picked.steps }, jump, note);
  };
  show();
  if (derived) viewer.setIterations(stored.iterations ?? 0, trace ? show : undefined);
  if (painted) viewer.showKey(legend(painted), painted.eye);
  const colouring = new Colouring(project, name, stored, viewer);
  act(() => new Backdrop(project, viewer).show(city, project.madeOf(stored), closed));
  act(async () => colouring.offer(await project.call<Report>('pg3d_reports', which, closed)));

  const side = h(
    'div',
    'side',
    !stored.finished &&
      h('p', 'failure', 'This generation is unfinished. Run pg3d generate again to resume it.'),
    h('div', 'stack', colouring.element, comparison(project, name, stored, viewer, closed)),
    facts([...origins(project, name, stored), ...totals(stored)]),
    ...problemPanel(project, name, causes, viewer, jump, closed),
  );
  const header = heading(
    generations ? 'Scenario' : 'Generation',
    name,
    ...partButtons(project, place),
    derived && button('Refresh…', () => refresh(project, name)),
    derived && button('Generate again…', () => generateAgain(project, name, stored.arguments)),
    button('Export…', () => exportCity(project, name, Object.keys(city.tilesets)), 'primary'),
  );
  return h('div', 'view', header, h('div', 'split', viewer.element, side));
};
