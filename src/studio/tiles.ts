// The page of `pg3d serve`: its generations, one at a time, as they change.
import { GLTFExtensionsPlugin } from '3d-tiles-renderer/three/plugins';
import { TilesRenderer } from '3d-tiles-renderer/three';
import * as three from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { castShadows, Stage } from './viewer/stage';

interface Tileset {
  root: { transform?: number[]; boundingVolume: { box: number[] } };
}

const { generations } = (await (await fetch('catalog.json')).json()) as { generations: string[] };
const stage = Stage.take();
const choice = Object.assign(document.createElement('select'), { ariaLabel: 'Generation' });
const status = Object.assign(document.createElement('span'), { role: 'status' });
choice.append(...generations.map((name) => new Option(name)));
document.querySelector('nav')?.replaceChildren(choice, ' ', status);
document.body.append(stage.canvas);

let shown: { url: string; tag: string | null; tiles: TilesRenderer } | undefined;

stage.beforeFrame.add(() => {
  shown?.tiles.setResolutionFromRenderer(stage.camera, stage.renderer);
  shown?.tiles.update();
});

/** Lays the tileset's own east, north and up along the stage's. */
function open(url: string, { root }: Tileset): TilesRenderer {
  const tiles = new TilesRenderer(url);
  tiles.registerPlugin(new GLTFExtensionsPlugin({ meshoptDecoder: MeshoptDecoder, metadata: false }));
  tiles.errorTarget = 8; // pixels
  tiles.setCamera(stage.camera);
  const fromGlobe = root.transform
    ? new three.Matrix4().fromArray(root.transform).invert()
    : new three.Matrix4();
  tiles.group.applyMatrix4(fromGlobe.premultiply(new three.Matrix4().makeRotationX(-Math.PI / 2)));
  tiles.group.updateMatrixWorld(true);
  tiles.addEventListener('load-model', ({ scene }) => castShadows(scene));
  tiles.addEventListener('needs-update', () => stage.redraw());
  tiles.addEventListener('tiles-load-start', () => (status.textContent = 'Loading…'));
  tiles.addEventListener('tiles-load-end', () => (status.textContent = url));
  return tiles;
}

async function follow(): Promise<void> {
  const url = `${encodeURIComponent(choice.value)}/tileset.json`;
  const answer = await fetch(url);
  const tag = answer.headers.get('ETag');
  if (!answer.ok) status.textContent = await answer.text();
  if (!answer.ok || (shown?.url === url && shown.tag === tag)) return;
  const tileset = (await answer.json()) as Tileset;
  const [x = 0, y = 0, z = 0, across = 0, , , , along = 0, , , , up = 0] = tileset.root.boundingVolume.box;
  const tiles = open(url, tileset);
  const half = new three.Vector3(across, up, along);
  if (shown?.url !== url)
    stage.frame(new three.Box3(half.clone().negate(), half).translate(new three.Vector3(x, z, -y)));
  shown?.tiles.dispose();
  shown = { url, tag, tiles };
  stage.ground.position.y = z - up;
  stage.content.add(tiles.group);
  stage.redraw();
}

for (;;) {
  await follow().catch(() => (status.textContent = 'The server does not answer'));
  await new Promise((resume) => {
    choice.onchange = resume;
    setTimeout(resume, 2000);
  });
}
