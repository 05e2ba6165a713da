// Files that are dropped on the page or chosen: textures, models, weather and city models.
import { act, count, dialog, explain, field, h, nameInput, toast, warn } from '../dom';
import { reference, usableName } from '../names';
import type { Place, Project } from '../project';
import { row } from '../transport';

const MAX_FILE_BYTES = 30 << 20;

/** By kind, the files' endings and the argument that takes their bytes. */
const PARTS = {
  texture: { endings: '.png,.jpg,.jpeg', argument: 'image' },
  model: { endings: '.glb', argument: 'glb' },
  weather: { endings: '.epw', argument: 'epw' },
};
type Kind = keyof typeof PARTS;

function isCityModel({ name }: File): boolean {
  return /\.(jsonl?|cityjson)$/i.test(name);
}

async function bytea(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(`it is larger than 30 MB; add it with pg3d ${isCityModel(file) ? 'import' : 'load'}.`);
  const [bytes, digits] = [
    new Uint8Array(await file.arrayBuffer()),
    new TextEncoder().encode('0123456789abcdef'),
  ];
  const hex = new Uint8Array(bytes.length * 2).map(
    (_, i) => digits[((bytes[i >> 1] ?? 0) >> (i & 1 ? 0 : 4)) & 15] ?? 0,
  );
  return `\\x${new TextDecoder().decode(hex)}`;
}

function stem({ name }: File): string {
  return usableName(name.replace(/(\.city)?\.\w+$/i, ''));
}

async function store(project: Project, kind: Kind, name: string, file: File): Promise<void> {
  await project.call(`pg3d_set_${kind}`, { name, [PARTS[kind].argument]: await bytea(file) });
}

async function addPart(project: Project, file: File): Promise<Place | undefined> {
  const ending = /\.\w+$/.exec(file.name.toLowerCase())?.[0] ?? '';
  const kind = (Object.keys(PARTS) as Kind[]).find((each) => PARTS[each].endings.split(',').includes(ending));
  if (!kind) throw new Error('it is not a PNG, JPEG, GLB, EPW or CityJSON file.');
  const name = stem(file);
  const body = [h('p', {}, `The project already has a ${kind} “${name}”.`)];
  const taken = project.part({ kind, name })?.library === false;
  if (taken && !(await dialog({ title: `Replace the ${kind}?`, body, confirm: 'Replace' }))) return undefined;
  await store(project, kind, name, file);
  await project.reload();
  toast(`Added ${kind} ${kind === 'weather' ? name : reference(kind, name)}`);
  return { kind, name };
}

interface Imported {
  objects: number;
  problems: number;
  /** By the name of each texture, its path in the file. */
  images: Record<string, string> | null;
}

/** The model's images are taken out of `others`. */
async function importModel(project: Project, file: File, others: Set<File>): Promise<Place | undefined> {
  const content = await bytea(file);
  const name = nameInput(stem(file).toLowerCase());
  const srid = h('input', { type: 'number', placeholder: 'The file’s own' });
  const replace = h('input', { type: 'checkbox' });
  const submit = async (signal: AbortSignal) => {
    const target = `"${name.value.replaceAll('"', '""')}"`;
    const args = {
      content,
      target,
      srid: srid.value || undefined,
      existing: replace.checked ? 'replace' : 'error',
    };
    const { objects, problems, images } = await row<Imported>('pg3d_import', args, { signal, notice: warn });
    const wanted = Object.entries(images ?? {});
    let missing = 0;
    for (const [texture, path] of wanted) {
      const image = [...others].find((each) => each.name === path.split(/[/\\]/).at(-1));
      if (image && others.delete(image)) await store(project, 'texture', texture, image);
      else missing++;
    }
    const notes = [
      problems && `${count(problems)} with problems`,
      missing && `${count(missing, 'image')} not dropped with it`,
    ];
    toast([`Imported ${count(objects, 'object')}`, ...notes.filter(Boolean)].join('; '));
  };
  const body = [
    h('div', 'pairs', field('Table', name), field('SRID', srid)),
    h('label', {}, replace, 'Replace a table of this name'),
  ];
  if (!(await dialog({ title: `Import ${file.name}`, body, confirm: 'Import', submit }))) return undefined;
  await project.reload();
  const table = project.sources.find((source) => source.name === name.value && !source.custom);
  return table && { kind: 'source', name: project.sourceId(table) };
}

/** A bad file does not stop the others. Someone who is writing rules stays there. */
async function addAll(project: Project, chosen: File[]): Promise<void> {
  const waiting = new Set([...chosen.filter(isCityModel), ...chosen]);
  let first: Place | undefined;
  for (const file of waiting) {
    try {
      const place = await (isCityModel(file) ? importModel(project, file, waiting) : addPart(project, file));
      first ??= place;
    } catch (error) {
      toast(`${file.name} was not added: ${explain(error)}`, 'error');
    }
  }
  if (first && first.kind !== 'weather' && !document.querySelector('.cm-editor')) project.open(first);
}

export function chooseFiles(project: Project, kind: Kind): void {
  const input = h('input', { type: 'file', accept: PARTS[kind].endings, multiple: true });
  input.onchange = () => act(() => addAll(project, [...(input.files ?? [])]));
  input.click();
}

export function acceptDrops(current: () => Project | undefined): void {
  const handle = (event: DragEvent) => {
    const project = current();
    if (!project || !event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    event.stopPropagation();
    document.body.classList.toggle('dropping', event.type === 'dragover');
    const dropped = [...event.dataTransfer.files];
    if (event.type === 'drop') act(() => addAll(project, dropped));
  };
  for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, handle, true);
}
