// Naming, renaming and deleting a project's parts, with what depends on them.
import { button, dialog, facts, field, fill, h, nameInput, type Child } from '../dom';
import { isNamedKind, reference, usableName } from '../names';
import { go, type Place, type Project } from '../project';
import type { PartKind } from '../rows';

/** A custom source or terrain is a `source` to the server. */
type Kind = PartKind | 'source';

const NOUNS: Record<string, string | undefined> = { rules: 'rule set', weather: 'weather file' };
const CASCADING: Kind[] = ['boundary', 'texture', 'model', 'source'];

/** A field for a part's name, and a way to read it. If rules name such parts, it becomes one that they can. */
export function nameField(kind: Kind, value = ''): [HTMLElement, () => string] {
  const [input, note] = [nameInput(value), h('small')];
  const name = () => (isNamedKind(kind) ? usableName(input.value) : input.value);
  const tell = () => fill(note, isNamedKind(kind) && `Rules call it ${reference(kind, name() || 'name')}.`);
  const element = field('Name', input);
  element.append(note);
  input.oninput = tell;
  tell();
  return [element, name];
}

function listed(words: string, names: string[]): Child {
  return (
    names.length > 0 &&
    h('div', {}, h('p', {}, words), h('ul', 'names', ...names.map((name) => h('li', {}, name))))
  );
}

async function consequences(project: Project, kind: Kind, name: string): Promise<Child[]> {
  if (project.part({ kind, name })?.details?.overrides)
    return [h('p', {}, 'The library’s of that name takes its place.')];
  const all = await project.call<{ dependant_kind: string; dependant: string }>('pg3d_dependants', {
    kind,
    name,
  });
  const of = (...kinds: string[]) =>
    all.filter(({ dependant_kind }) => kinds.includes(dependant_kind)).map(({ dependant }) => dependant);
  const [cities, texts] = CASCADING.includes(kind)
    ? [
        'These generations need it, and are deleted with it:',
        'These rules name it, and will fail until they are changed:',
      ]
    : [
        'These generations stay, but cannot be refreshed:',
        'These rules import it, and must be changed first:',
      ];
  return [
    listed(cities, of('generation')),
    listed(texts, of('rules', 'layer')),
    listed('These read it, and must be deleted first:', of('view', 'table')),
  ];
}

async function remove(project: Project, kind: Kind, name: string, place: Place): Promise<void> {
  const stored = kind === 'source' || project.part(place);
  const body = [
    stored && h('p', {}, `This removes “${name}” from the database, for everyone.`),
    project.memory.drafted(place.kind).has(name) && h('p', {}, 'Its unsaved changes are discarded.'),
    ...(stored ? await consequences(project, kind, name) : []),
  ];
  const args =
    kind === 'generation' ? { generation: name } : { name, cascade: CASCADING.includes(kind) || undefined };
  const submit = () => stored && project.call(`pg3d_drop_${kind}`, args);
  if (
    !(await dialog({ title: `Delete this ${NOUNS[kind] ?? place.kind}?`, body, confirm: 'Delete', submit }))
  )
    return;
  project.memory.forget(place);
  await project.reloadAndOpen({ kind: 'home', name: '' });
}

async function rename(project: Project, kind: Kind, name: string, place: Place): Promise<void> {
  const [input, chosen] = nameField(kind, name);
  const body = [input, h('small', {}, 'The rules and generations that name it follow.')];
  const submit = () => chosen() === name || project.call('pg3d_rename', { kind, name, new_name: chosen() });
  if (!(await dialog({ title: `Rename ${name}`, body, confirm: 'Rename', submit }))) return;
  if (chosen() !== name) project.memory.rename(place, chosen());
  if (kind === 'source') await project.openCustomSource(chosen());
  else await project.reloadAndOpen({ kind, name: chosen() });
}

/** A part that is only a draft can just be discarded. */
export function partButtons(
  project: Project,
  place: Place,
  kind = place.kind as Kind,
  name = place.name,
): Child[] {
  return [
    (kind === 'source' || project.part(place)) && button('Rename…', () => rename(project, kind, name, place)),
    button('Delete', () => remove(project, kind, name, place)),
  ];
}

export async function removeProject(project: Project): Promise<void> {
  await project.reload();
  const own = (kind: PartKind) =>
    project.partsOf(kind).flatMap(({ library, name }) => (library ? [] : [name]));
  const custom = (raster: boolean) =>
    project.sources.flatMap(({ custom, type, name }) =>
      custom && (type === 'Raster') === raster ? [name] : [],
    );
  const contents = Object.entries({
    Terrain: custom(true),
    'Custom sources': custom(false),
    'Rule sets': own('rules'),
    Layers: own('layer'),
    Boundaries: own('boundary'),
    Generations: own('generation'),
    Textures: own('texture'),
    Models: own('model'),
    Weather: own('weather'),
    'Unsaved text': [...project.memory.drafted('rules'), ...project.memory.drafted('layer')],
  }).flatMap(([title, names]): [string, string][] => (names.length ? [[title, names.join(', ')]] : []));
  const body = [
    h(
      'p',
      {},
      `This removes “${project.name}”${contents.length ? ', with all of these:' : ', which is empty.'}`,
    ),
    facts(contents),
    h('p', {}, 'Tables that you made or imported yourself stay.'),
  ];
  const submit = () => project.call('pg3d_drop_project');
  if (!(await dialog({ title: 'Delete this project?', body, confirm: 'Delete', submit }))) return;
  project.memory.forget();
  go('#');
}
