// Textures and models: dropping them in, and looking at them.
import { Box3, Vector3 } from 'three';
import { act, dialog, fill, h, heading, toast } from '../dom';
import type { Place, Project, View } from '../project';
import { files } from '../transport';
import { readGlb, Viewer } from '../viewer/viewer';

const MAX_FILE_BYTES = 30 << 20;

function bytea(bytes: Uint8Array): string {
  const digits = new TextEncoder().encode('0123456789abcdef');
  const hex = new Uint8Array(bytes.length * 2).map(
    (_, i) => digits[((bytes[i >> 1] ?? 0) >> (i & 1 ? 0 : 4)) & 15] ?? 0,
  );
  return `\\x${new TextDecoder().decode(hex)}`;
}

async function add(project: Project, file: File): Promise<Place | undefined> {
  const kind = /\.glb$/i.test(file.name)
    ? 'model'
    : /\.(png|jpe?g)$/i.test(file.name)
      ? 'texture'
      : undefined;
  if (!kind) throw new Error(`${file.name} is not a PNG, JPEG or GLB file.`);
  if (file.size > MAX_FILE_BYTES)
    throw new Error(`${file.name} is larger than 30 MB; add it with pg3d load.`);
  const name = file.name.replace(/\.\w+$/, '').replace(/[^\p{L}\p{N}_]+/gu, '_');
  const taken = project.partsOf(kind).some((part) => part.name === name && !part.library);
  const body = [h('p', {}, `The project already has a ${kind} “${name}”.`)];
  if (taken && !(await dialog({ title: `Replace the ${kind}?`, body, confirm: 'Replace' }))) return undefined;
  const content = bytea(new Uint8Array(await file.arrayBuffer()));
  await project.call(`pg3d_set_${kind}`, { name, [kind === 'model' ? 'glb' : 'image']: content });
  await project.reload();
  toast(`Added ${kind} @${kind.charAt(0)}_${name}`);
  return { kind, name };
}

/** Someone who is writing rules stays there. */
async function addAll(project: Project, chosen: File[]): Promise<void> {
  let last: Place | undefined;
  for (const file of chosen) last = (await add(project, file)) ?? last;
  if (last && !document.querySelector('.cm-editor')) project.open(last);
}

export function chooseFiles(project: Project, accept: string): void {
  const input = h('input', { type: 'file', accept, multiple: true });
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

async function open(
  project: Project,
  { kind, name }: Place,
  signal: AbortSignal,
): Promise<[Blob, HTMLElement]> {
  const content = (await files('pg3d_get_file', { project: project.name, kind, name }, { signal })).values();
  const library = project.parts.some((part) => part.kind === kind && part.name === name && part.library);
  const drop = !library && project.dropButton(kind, name, () => project.call(`pg3d_drop_${kind}`, { name }));
  const usage = h('code', {}, kind === 'model' ? `insert(@m_${name})` : `setTexture(@t_${name})`);
  return [new Blob([...content]), heading(library ? `Library ${kind}` : kind, name, usage, drop)];
}

export const textureView: View = async (project, place, closed) => {
  const [content, header] = await open(project, place, closed);
  const url = URL.createObjectURL(content);
  closed.addEventListener('abort', () => URL.revokeObjectURL(url));
  const image = h('img', { src: url, alt: place.name });
  const size = h('figcaption');
  image.onload = () =>
    fill(size, `${image.naturalWidth} × ${image.naturalHeight} pixels, ${Math.ceil(content.size / 1024)} kB`);
  const tiled = h('div', 'tiled');
  tiled.style.backgroundImage = `url(${url})`;
  const figures = [
    h('figure', {}, image, size),
    h('figure', {}, tiled, h('figcaption', {}, 'Repeated, to show seams')),
  ];
  const tip = h('p', {}, 'Drop PNG, JPEG or GLB files anywhere on the page to add them.');
  return h('div', 'view', header, h('div', 'scroll', h('div', 'figures', ...figures), tip));
};

export const modelView: View = async (project, place, closed) => {
  const [content, header] = await open(project, place, closed);
  const model = await readGlb(content);
  closed.throwIfAborted();
  const viewer = new Viewer(closed);
  const box = new Box3().setFromObject(model);
  const { min, max } = box;
  viewer.show(
    { origin: [0, 0, 0], extent: [min.x, -max.z, min.y, max.x, -min.z, max.y] },
    new Map([[place.name, model]]),
  );
  const { x, y, z } = box.getSize(new Vector3());
  fill(viewer.status, `${x.toFixed(1)} × ${z.toFixed(1)} m, ${y.toFixed(1)} m high`);
  return h('div', 'view', header, viewer.element);
};
