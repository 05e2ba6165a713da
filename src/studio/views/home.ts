// A project's front page: the way from a table to an exported city.
import { button, count, fill, h, heading, type Child } from '../dom';
import type { Project, View } from '../project';
import { createBoundary } from './boundary';
import { generate } from './generate';
import { removeProject } from './parts';
import { createRules, showIn3d } from './starting';

function stepsAhead(project: Project): HTMLElement {
  const [source] = project.vectorSources();
  const own = project.partsOf('rules').filter(({ library }) => !library);
  const library = project.partsOf('rules').filter((part) => part.library);
  const generations = project.partsOf('generation');
  const links = (parts: typeof own) =>
    parts.slice(0, 8).map((part) => button(part.name, () => project.open(part)));
  const card = (title: string, text: string, ...actions: Child[]) =>
    h('li', {}, h('h2', {}, title), h('p', {}, text), h('div', 'row', ...actions));

  return h(
    'ol',
    'steps-ahead',
    card(
      'Look at your data',
      source
        ? `${count(project.vectorSources().length, 'table')} with geometry can be read from here.`
        : 'No table with geometry can be read from here. Import one with ogr2ogr, osm2pgsql or QGIS, drop a CityJSON file on this page, or draw a boundary and grow streets in it.',
      source &&
        button(`See ${project.sourceLabel(source)} in 3D`, () => showIn3d(project, source), 'primary'),
      source &&
        button('Plan and rows', () => project.open({ kind: 'source', name: project.sourceId(source) })),
      !source && button('Draw a boundary', () => createBoundary(project), 'primary'),
    ),
    card(
      'Write rules',
      'A sample of the city follows your typing. Start a rule set, or open one from the library and move its sliders.',
      button('Write a rule set', () => createRules(project)),
      ...links(own),
      ...links(library),
    ),
    card(
      'Generate and export',
      'A generation is the whole city, stored in tables. Walk through it, then download it as glTF, 3D Tiles, CityJSON and more.',
      button('Generate…', () => generate(project)),
      ...links(generations),
    ),
  );
}

export const homeView: View = (project, _, closed) => {
  const page = h('div', 'scroll');
  // Redrawing under the pointer would swallow the click that gave the window its focus.
  const draw = () => {
    const steps = stepsAhead(project);
    if (steps.textContent !== page.textContent) fill(page, steps);
  };
  draw();
  project.addEventListener('change', draw, { signal: closed });
  return h(
    'div',
    'view',
    heading(
      'Project',
      project.name,
      button('Delete', () => removeProject(project)),
    ),
    page,
  );
};
