// The dialog that exports a generation as a download: one file, or a ZIP archive of several.
import { Zip, ZipPassThrough } from 'fflate';
import { plainly } from '../advice';
import { dialog, field, fill, h, select, toast, type Choice } from '../dom';
import type { Project } from '../project';
import { files } from '../transport';

const FORMATS: Choice[] = [
  ['glb', 'glTF (.glb): Blender, Godot, Unity, Unreal'],
  ['3dtiles', '3D Tiles: Cesium, QGIS'],
  ['cityjson', 'CityJSON'],
  ['cityjsonseq', 'CityJSONSeq'],
  ['collada', 'COLLADA (.dae)'],
  ['obj', 'OBJ'],
  ['x3d', 'X3D'],
];

async function archive(contents: Map<string, Blob>): Promise<Blob> {
  if ([...contents.values()].reduce((sum, { size }) => sum + size, 0) > 4e9 || contents.size > 65535)
    throw new Error('This export is too large for a ZIP archive; use pg3d export.');
  const pieces: BlobPart[] = [];
  const zip = new Zip((error, piece) => {
    if (error) throw error;
    pieces.push(new Blob([piece]));
  });
  for (const [path, content] of contents) {
    const entry = new ZipPassThrough(path);
    zip.add(entry);
    for (let at = 0; at === 0 || at < content.size; at += 1 << 24)
      entry.push(
        new Uint8Array(await content.slice(at, at + (1 << 24)).arrayBuffer()),
        at + (1 << 24) >= content.size,
      );
  }
  zip.end();
  return new Blob(pieces);
}

function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

export async function exportCity(project: Project, generation: string, layers: string[]): Promise<void> {
  const format = select(FORMATS);
  const boundary = select([['', 'Everything'], ...project.choices('boundary')]);
  const boxes = layers.map((layer) => h('input', { type: 'checkbox', checked: true, value: layer }));
  const attributes = h('input', { placeholder: 'name, height', spellcheck: false });
  const meter = h('div', 'meter');
  const submit = async (signal: AbortSignal) => {
    const columns = attributes.value.split(',').flatMap((name) => name.trim() || []);
    const chosen = boxes.filter(({ checked }) => checked).map(({ value }) => value);
    const args = {
      project: project.name,
      generation,
      format: format.value,
      boundary: boundary.value || undefined,
      layers: chosen.length < layers.length ? chosen : undefined,
      attributes: columns.length ? columns : undefined,
    };
    fill(meter, h('progress'));
    try {
      const contents = await files('pg3d_export', args, {
        signal,
        notice: ({ message }) => toast(plainly(message)),
      });
      const made = new Map([...contents].map(([path, content]) => [path, new Blob([content])]));
      const [only] = made;
      if (only && made.size === 1) download(...only);
      else download(`${generation}-${format.value}.zip`, await archive(made));
    } finally {
      fill(meter);
    }
  };
  const body = [
    field('Format', format),
    field('Area', boundary),
    layers.length > 1 && h('div', 'row', ...boxes.map((box) => h('label', {}, box, box.value))),
    field('Columns to include', attributes, 'Only each row’s key is exported, unless you name more.'),
    meter,
  ];
  await dialog({ title: `Export ${generation}`, body, confirm: 'Download', submit });
}
