// The frame of the page: the project menu, the tree, and whichever view the address names.
import { act, button, dialog, explain, field, fill, h, nameInput, select, toasts } from './dom';
import { address, go, Project, type Place, type Session, type View, type ViewKind } from './project';
import type { Builtin } from './rows';
import { connection, isAbort, row, rows } from './transport';
import { drawTree } from './tree';
import { modelView, textureView, weatherView } from './views/assets';
import { acceptDrops } from './views/drops';
import { boundaryView } from './views/boundary';
import { generationView } from './views/generation';
import { homeView } from './views/home';
import { rulesView } from './views/rules';
import { sourceView } from './views/source';
import { terrainView } from './views/terrain';

const views: Record<ViewKind, View> = {
  home: homeView,
  source: sourceView,
  terrain: terrainView,
  rules: rulesView,
  layer: rulesView,
  boundary: boundaryView,
  texture: textureView,
  model: modelView,
  weather: weatherView,
  generation: generationView,
};

const menu = h('div', 'projects');
const tree = h('nav', { className: 'tree', ariaLabel: 'Project' });
const databaseName = h('span');
const main = h('main');
const banner = h('div', { className: 'banner', role: 'alert', hidden: true });
let project: Project | undefined;
let viewing = new AbortController();
let failed = false;

function whereabouts(): [project: string, place: Place] {
  const [name = '', kind = '', part = '', line] = location.hash.slice(1).split('/').map(decodeURIComponent);
  return [
    name,
    { kind: Object.hasOwn(views, kind) ? (kind as ViewKind) : 'home', name: part, line: Number(line) },
  ];
}

async function createProject(): Promise<void> {
  const name = nameInput(project ? '' : 'city');
  const made = await dialog({
    title: 'New project',
    body: [field('Name', name, 'A project is a schema that holds rules and what they generate.')],
    confirm: 'Create',
    submit: () => rows('pg3d_create_project', { project: name.value }),
  });
  if (made) go(address(name.value, { kind: 'home', name: '' }));
}

async function openProject(wanted: string): Promise<Project | undefined> {
  const [session, builtins] = await Promise.all([
    row<Session>('pg3d_session', {}),
    rows<Builtin>('pg3d_builtins', {}),
  ]);
  const names = Object.keys(session.projects).sort();
  const name = names.includes(wanted) ? wanted : names[0];
  const chooser = select(
    names.map((each) => [each, each]),
    name,
    (chosen) => go(address(chosen, { kind: 'home', name: '' })),
  );
  chooser.ariaLabel = 'Project';
  fill(menu, name !== undefined && chooser, button('New project', createProject));
  fill(tree);
  fill(databaseName, `Database ${session.database}`);
  if (name === undefined) return undefined;
  if (name !== wanted) history.replaceState(null, '', address(name, { kind: 'home', name: '' }));
  const opened = new Project(name, session, builtins);
  opened.addEventListener('change', () => {
    if (project === opened) drawTree(tree, opened, whereabouts()[1]);
  });
  await opened.reload();
  return opened;
}

function welcome(): HTMLElement {
  return h(
    'div',
    'empty',
    h('h1', {}, 'Turn map tables into 3D cities'),
    h('p', {}, 'This database has no project yet. A project holds rules, and the cities that they generate.'),
    button('Create a project', createProject, 'primary'),
  );
}

async function show(): Promise<void> {
  viewing.abort();
  const { signal } = (viewing = new AbortController());
  main.ariaBusy = 'true';
  try {
    const [wanted] = whereabouts();
    const opened = project?.name === wanted ? project : await openProject(wanted);
    signal.throwIfAborted();
    document.body.classList.remove('browsing');
    project = opened;
    project?.changed();
    const [, place] = whereabouts();
    document.title = [place.name, project?.name, 'pg3d studio'].filter(Boolean).join(' · ');
    const view = project ? await views[place.kind](project, place, signal) : welcome();
    signal.throwIfAborted();
    fill(main, view);
    failed = false;
  } catch (error) {
    if (isAbort(error)) return;
    fill(main, h('div', 'empty', h('p', 'failure', explain(error)), button('Try again', show)));
    failed = true;
  }
  main.ariaBusy = 'false';
}

/** The database may have been changed from elsewhere, and the project even dropped or made anew. */
async function catchUp(): Promise<void> {
  const { projects } = await row<Session>('pg3d_session', {});
  if (project && projects[project.name] === project.id) return project.reload();
  if (!project && !Object.keys(projects).length) return;
  project = undefined;
  await show();
}

connection.addEventListener('lost', (event) => {
  banner.hidden = false;
  fill(banner, `${(event as CustomEvent<string>).detail} Your unsaved text is kept. Trying again…`);
});
connection.addEventListener('back', () => {
  banner.hidden = true;
  if (failed) void show();
});
addEventListener('hashchange', () => void show());
addEventListener('focus', () => act(catchUp));
addEventListener('storage', () => project?.changed());
acceptDrops(() => project);

const home = h('a', { className: 'brand', href: '#' }, 'pg3d ', h('span', {}, 'studio'));
home.onclick = () => (home.href = address(project?.name ?? '', { kind: 'home', name: '' }));
const footer = h('footer', {}, databaseName, h('a', { href: 'LICENSES', target: '_blank' }, 'Licences'));
const unfold = button(
  'Project',
  () => document.body.classList.toggle('browsing'),
  'unfold',
  'Show the project’s parts',
);
fill(document.body, banner, h('aside', {}, h('header', {}, home, unfold), menu, tree, footer), main, toasts);
void show();
