// Two generations side by side, with their figures; or joined, as a scenario.
import { amount, button, dialog, field, fill, h, nameInput, select, slider, type Choice } from '../dom';
import type { Project } from '../project';
import { builtRows, type Generation, type Report, type Tilesets } from '../rows';
import { Latest, row } from '../transport';
import { stream } from '../viewer/stream';
import type { Viewer } from '../viewer/viewer';

function figures(generation: Generation, reports: Report[]): Map<string, number | null> {
  return new Map([
    ['Rows', builtRows(generation)],
    ['Polygons', generation.polygons],
    ['Problems', generation.problems],
    ...reports
      .filter(({ total }) => total !== null)
      .map(({ report, total }) => [`Σ ${report}`, total] as const),
  ]);
}

function differences(names: string[], left: Map<string, number | null>, right: typeof left): HTMLElement {
  const line = (tag: 'th' | 'td', first: string, ...cells: string[]) =>
    h('tr', {}, h('th', {}, first), ...cells.map((cell) => h(tag, {}, cell)));
  const lines = [...new Set([...left.keys(), ...right.keys()])].map((name) => {
    const [a = null, b = null] = [left.get(name), right.get(name)];
    const change =
      a === null || b === null || a === b ? '' : `${b > a ? '+' : '−'}${amount(Math.abs(b - a))}`;
    return line('td', name, ...[a, b].map((value) => (value === null ? '' : amount(value))), change);
  });
  return h(
    'table',
    { className: 'figures-table', ariaLabel: 'Differences' },
    line('th', '', ...names, 'Change'),
    ...lines,
  );
}

async function join(project: Project, base: string, other: string): Promise<void> {
  const name = nameInput(`${base}_${other}`);
  const site = select([['', 'Nothing'], ...project.choices('boundary')]);
  const submit = async () => {
    const [area] = site.value
      ? await project.call<{ geom: string }>('pg3d_get_boundary', { name: site.value })
      : [];
    await project.call('pg3d_set_scenario', {
      name: name.value,
      generations: [base, other],
      without_area: area?.geom,
    });
  };
  const body = [
    h('p', {}, `A scenario shows ${other} within ${base}. It can be coloured by the sun that ${base} loses.`),
    field('Name', name),
    field('Clear', site, `The rows of ${base} in this boundary are left out.`),
  ];
  if (await dialog({ title: 'Join as a scenario', body, confirm: 'Join', submit }))
    await project.reloadAndOpen({ kind: 'generation', name: name.value });
}

/** Only generations in one CRS can be laid over each other. */
export function comparison(
  project: Project,
  name: string,
  stored: Generation,
  viewer: Viewer,
  closed: AbortSignal,
): HTMLElement | false {
  const others = project
    .partsOf('generation')
    .filter((part) => part.name !== name && part.details?.srid === stored.srid);
  const [results, comparing] = [h('div', 'stack'), new Latest(closed)];
  const compare = async (other: string) => {
    const signal = comparing.next();
    fill(results);
    fill(viewer.divider);
    if (!other) return;
    const which = { project: project.name, generation: other };
    const [generation, city, own, theirs] = await Promise.all([
      row<Generation>('pg3d_get_generation', which, { signal }),
      row<Tilesets>('pg3d_tileset', which, { signal }),
      project.call<Report>('pg3d_reports', { generation: name }, signal),
      project.call<Report>('pg3d_reports', which, signal),
    ]);
    viewer.showBeside(stream(viewer, city, which, signal).values(), city.origin, signal);
    const divide = (share: number) => viewer.stage.divide(share);
    const bar = Object.assign(slider([0, 1, 0.005], 0.5, divide), { ariaLabel: 'Divide' });
    divide(0.5);
    fill(viewer.divider, h('span', 'chip', name), bar, h('span', 'chip', other));
    const joinable = !stored.arguments.generations && !generation.arguments.generations;
    const table = differences([name, other], figures(stored, own), figures(generation, theirs));
    fill(results, table, joinable && button('Join as a scenario…', () => join(project, name, other)));
  };
  const menu = select(
    [['', 'Nothing'], ...others.map((part): Choice => [part.name, part.name])],
    '',
    compare,
  );
  return others.length > 0 && h('div', 'stack', field('Compare with', menu), results);
}
