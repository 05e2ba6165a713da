// The project's parts, by kind.
import { button, count, fill, h } from './dom';
import { address, type Place, type Project, type ViewKind } from './project';
import type { PartKind, Source } from './rows';
import { createBoundary } from './views/boundary';
import { chooseFiles } from './views/drops';
import { generate } from './views/generate';
import { editQuery } from './views/source';
import { createLayer, createRules } from './views/starting';
import { createTerrain } from './views/terrain';

interface Entry extends Place {
  label: string;
  note: string;
  library?: boolean;
}

const groups: [kind: ViewKind, title: string, adding: string, add: (project: Project) => unknown][] = [
  ['source', 'Sources', 'New custom source', (project) => editQuery(project)],
  ['terrain', 'Terrain', 'New terrain', createTerrain],
  ['layer', 'Layers', 'New layer', createLayer],
  ['rules', 'Rule sets', 'New rule set', (project) => createRules(project)],
  ['boundary', 'Boundaries', 'New boundary', createBoundary],
  ['generation', 'Generations', 'New generation', (project) => generate(project)],
  ['texture', 'Textures', 'Add textures', (project) => chooseFiles(project, 'texture')],
  ['model', 'Models', 'Add models', (project) => chooseFiles(project, 'model')],
  ['weather', 'Weather', 'Add weather', (project) => chooseFiles(project, 'weather')],
];

/** Which folds the user has opened or closed. */
const folds = new Map<string, boolean>();

function fold(key: string, usually: boolean, summary: HTMLElement, ...items: HTMLElement[]): HTMLElement {
  const element = h('details', { open: folds.get(key) ?? usually }, summary, ...items);
  summary.onclick = (event) => {
    if (!(event.target instanceof HTMLButtonElement)) folds.set(key, !element.open);
  };
  return element;
}

function entries(project: Project, kind: ViewKind): Entry[] {
  const ofSource = (source: Source): Entry => ({
    kind,
    name: project.sourceId(source),
    label: project.sourceLabel(source),
    note: kind === 'source' && source.rows ? source.rows.toLocaleString('en', { notation: 'compact' }) : '',
  });
  if (kind === 'source' || kind === 'terrain')
    return project.sources
      .filter((source) => (source.type === 'Raster') === (kind === 'terrain'))
      .map(ofSource);
  const drafted = project.memory.drafted(kind);
  const onlyDrafts = [...drafted]
    .filter((name) => !project.part({ kind, name }))
    .map((name) => ({ kind, name }));
  return [...project.partsOf(kind as PartKind), ...onlyDrafts].map((place) => {
    const part = project.part(place);
    const note = drafted.has(place.name) ? 'unsaved' : part?.details?.finished === false ? 'unfinished' : '';
    return { kind, name: place.name, label: place.name, note, library: part?.library };
  });
}

export function drawTree(tree: HTMLElement, project: Project, current: Place): void {
  const isCurrent = (entry: Place) => entry.kind === current.kind && entry.name === current.name;
  const link = (entry: Entry) =>
    h(
      'a',
      {
        href: address(project.name, entry),
        title: entry.label,
        ariaCurrent: isCurrent(entry) ? 'page' : null,
      },
      h('span', {}, entry.label),
      entry.note && h('small', {}, entry.note),
    );
  const sections = groups.map(([kind, title, adding, add]) => {
    const all = entries(project, kind);
    const items: HTMLElement[] = all.filter((entry) => !entry.library).map(link);
    const library = all.filter((entry) => entry.library);
    const shelf = h('summary', 'library', h('span', {}, 'Library'), h('small', {}, count(library.length)));
    if (library.length)
      items.push(fold(`${kind} library`, library.some(isCurrent), shelf, ...library.map(link)));
    const plus = button('+', () => add(project), 'add', adding);
    plus.ariaLabel = adding;
    return fold(kind, true, h('summary', {}, h('span', {}, title), plus), ...items);
  });
  // Redrawing under the pointer would swallow the click that gave the window its focus.
  const drawn = JSON.stringify([project.name, current, groups.map(([kind]) => entries(project, kind))]);
  if (tree.dataset.drawn !== drawn || !tree.firstChild) fill(tree, ...sections);
  tree.dataset.drawn = drawn;
}
