// A source table: its facts, columns, first rows and plan. Custom sources come from a query.
import { button, count, dialog, facts, field, h, heading, nameInput, select, type Child } from '../dom';
import { tableFor } from '../guess';
import { describe, Plan } from '../plan';
import type { Place, Project, View } from '../project';
import type { Source } from '../rows';
import { partButtons } from './parts';
import { createRules, preview, showIn3d } from './starting';

export function requireSource(project: Project, id: string): Source {
  const source = project.source(id);
  if (!source) throw new Error(`There is no source ${id}.`);
  return source;
}

export function sourceButtons(project: Project, place: Place, { custom, name }: Source): Child[] {
  return custom ? partButtons(project, place, 'source', name) : [];
}

/** Opens the library's `surveyed`, which fits roofs to a laser survey. */
async function chooseSurface(project: Project, source: Source): Promise<void> {
  const rasters = project.rasterChoices();
  const likely = (attribute: string) => tableFor(project, attribute, source)?.source;
  const surface = select(rasters, likely('surface'));
  const ground = select([['', 'None'], ...rasters], likely('ground'));
  const body = [
    field('Surface', surface, 'A raster of the highest laser return in each cell, best of 0.25 to 2 m.'),
    field('Ground', ground),
  ];
  if (await dialog({ title: 'Roofs from a surface', body, confirm: 'Preview' }))
    preview(project, 'surveyed', project.sourceId(source), source, {
      surface: surface.value,
      ground: ground.value,
    });
}

export async function editQuery(project: Project, existing?: { name: string; query: string }): Promise<void> {
  const name = Object.assign(nameInput(existing?.name), { readOnly: Boolean(existing) });
  const example = `SELECT *\nFROM ${project.vectorSources()[0]?.source ?? 'buildings'}\nLIMIT 1000`;
  const query = h('textarea', {
    value: existing?.query ?? example,
    rows: 9,
    required: true,
    spellcheck: false,
  });
  const made = await dialog({
    title: existing ? 'Edit the query' : 'New custom source',
    className: 'wide',
    body: [
      field('Name', name),
      field(
        'Query',
        query,
        'Its rows are copied into an indexed table in the project. Give it a geometry column.',
      ),
    ],
    confirm: existing ? 'Run again' : 'Create',
    submit: (signal) =>
      project.call(
        'pg3d_create_source',
        { name: name.value, query: query.value, replace: Boolean(existing) },
        signal,
      ),
  });
  if (made) await project.openCustomSource(name.value);
}

export const sourceView: View = async (project, place, closed) => {
  const source = requireSource(project, place.name);
  const about = await describe(source, closed);
  const { query } = about;
  const columns = about.columns.filter(({ name }) => Object.hasOwn(about.sample[0] ?? {}, name));
  const cell = (value: string | null = null) =>
    h('td', { title: value ?? '' }, value ?? h('small', {}, 'null'));
  const table = h(
    'table',
    { ariaLabel: 'First rows' },
    h('tr', {}, ...columns.map(({ name }) => h('th', {}, name))),
    ...about.sample.map((fields) => h('tr', {}, ...columns.map(({ name }) => cell(fields[name])))),
  );
  const side = h(
    'div',
    'side',
    facts([
      ['Rows', count(about.rows)],
      ['Geometry', source.type],
      ['CRS', about.srid ? `${about.crs ?? 'Unknown'} (${about.srid})` : 'None'],
      ['Schema', source.schema],
    ]),
    about.rows === 0 && h('p', 'failure', 'It has no rows.'),
    h('h3', {}, count(about.columns.length, 'column')),
    facts(
      about.columns.map(({ name, type }) => [
        name,
        h('code', {}, type.replace(/^public\./, '').replace(',', ', ')),
      ]),
    ),
  );
  return h(
    'div',
    'view',
    heading(
      source.custom ? 'Custom source' : 'Source',
      project.sourceLabel(source),
      query !== null && button('Edit query…', () => editQuery(project, { name: source.name, query })),
      ...sourceButtons(project, place, source),
      about.dimension === 2 &&
        project.rasterChoices().length > 0 &&
        button('Roofs from a surface…', () => chooseSurface(project, source)),
      /blocks$/i.test(source.name) &&
        button('Build houses…', () => createRules(project, 'block', { source: project.sourceId(source) })),
      about.rows > 0 && button('See it in 3D', () => showIn3d(project, source), 'primary'),
    ),
    h('div', 'split', new Plan(source, about, closed).element, side),
    columns.length > 0 && h('div', 'sample', table),
  );
};
