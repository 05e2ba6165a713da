// A project's front page: the way from a table to an exported city.
import { button, count, dialog, h, heading, type Child } from '../dom';
import { go, type View } from '../project';
import { generate } from './generate';
import { createRules, showIn3d } from './rules';

export const homeView: View = (project) => {
  const [source] = project.vectorSources();
  const own = project.partsOf('rules').filter(({ library }) => !library);
  const library = project.partsOf('rules').filter((part) => part.library);
  const generations = project.partsOf('generation');
  const links = (parts: typeof own) =>
    parts.slice(0, 8).map((part) => button(part.name, () => project.open(part)));
  const card = (title: string, text: string, ...actions: Child[]) =>
    h('li', {}, h('h2', {}, title), h('p', {}, text), h('div', 'row', ...actions));
  const drop = async () => {
    const dropped = await dialog({
      title: 'Delete this project?',
      body: [
        h(
          'p',
          {},
          `This removes the rules, parts and ${count(generations.length, 'generation')} of “${project.name}”. Source tables stay.`,
        ),
      ],
      confirm: 'Delete',
      submit: () => project.call('pg3d_drop_project'),
    });
    if (dropped) go('#');
  };

  const steps = h(
    'ol',
    'steps-ahead',
    card(
      'Look at your data',
      source
        ? `${count(project.vectorSources().length, 'table')} with geometry can be read from here.`
        : 'No table with geometry can be read from here. Import one with ogr2ogr, osm2pgsql or QGIS, or make one from a query with + beside Sources.',
      source &&
        button(`See ${project.sourceLabel(source)} in 3D`, () => showIn3d(project, source), 'primary'),
      source &&
        button('Plan and rows', () => project.open({ kind: 'source', name: project.sourceId(source) })),
    ),
    card(
      'Write rules',
      'A sample of the city follows your typing. Start a rule set, or open one from the library and move its sliders.',
      button('Write a rule set', () => createRules(project, 'rules')),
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
  return h(
    'div',
    'view',
    heading('Project', project.name, button('Delete', drop)),
    h('div', 'scroll', steps),
  );
};
