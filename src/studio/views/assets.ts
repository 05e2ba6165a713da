// Looking at textures, models and weather.
import { Box3, Vector3 } from 'three';
import { fill, h, heading } from '../dom';
import { reference } from '../names';
import type { Place, Project, View } from '../project';
import { files } from '../transport';
import { readGlb } from '../viewer/glb';
import { Viewer } from '../viewer/viewer';
import { partButtons } from './parts';

async function open(project: Project, place: Place, signal: AbortSignal): Promise<[Blob, HTMLElement]> {
  const { kind, name } = place;
  const content = (await files('pg3d_get_file', { project: project.name, kind, name }, { signal })).values();
  const usage = h(
    'code',
    {},
    kind === 'model' ? `insert(${reference(kind, name)})` : `setTexture(${reference('texture', name)})`,
  );
  const header = project.part(place)?.library
    ? heading(`Library ${kind}`, name, usage)
    : heading(kind, name, usage, ...partButtons(project, place));
  return [new Blob([...content]), header];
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
  viewer.tell(`${x.toFixed(1)} × ${z.toFixed(1)} m, ${y.toFixed(1)} m high`);
  return h('div', 'view', header, viewer.element);
};

export const weatherView: View = (project, place) => {
  const words = 'A year of hourly weather. Open a generation, and colour it by solar energy.';
  return h(
    'div',
    'view',
    heading('Weather', place.name, ...partButtons(project, place)),
    h('div', 'scroll', h('p', {}, words)),
  );
};
