// A stored generation as 3D Tiles, whose content the database makes when a tile comes into view.
import { TilesRenderer } from '3d-tiles-renderer/three';
import type { Object3D } from 'three';
import { explain } from '../dom';
import type { Tilesets } from '../rows';
import { connection, files, isAbort } from '../transport';
import { castShadows } from './stage';
import type { Viewer } from './viewer';

interface Request {
  project: string;
  generation: string;
  iteration?: number;
}

/** Each layer of the city, which loads what is in view until the signal aborts. */
export function stream(
  viewer: Viewer,
  city: Tilesets,
  request: Request,
  signal: AbortSignal,
): Map<string, Object3D> {
  const { stage } = viewer;
  let [waiting, failed] = [0, ''];
  const report = (more: number, failure?: unknown) => {
    waiting += more;
    if (more > 0) failed = '';
    if (failure && !isAbort(failure)) failed = explain(failure);
    if (signal.aborted) return;
    viewer.element.ariaBusy = String(waiting > 0);
    viewer.tell(
      waiting ? 'Loading tiles…' : failed || 'Click a face to see what made it',
      !waiting && failed !== '',
    );
  };
  const layers = Object.entries(city.tilesets).map(([layer, tileset]) => {
    async function fetchData(url: string, options: RequestInit): Promise<Response> {
      const uri = url.slice(url.lastIndexOf('/') + 1);
      if (uri === 'tileset.json') return Response.json(tileset);
      report(1);
      try {
        const args = { ...request, layer, uri, origin: city.origin };
        return new Response((await files('pg3d_tile', args, { signal: options.signal })).get(uri));
      } finally {
        report(-1);
      }
    }
    const tiles = new TilesRenderer('tileset.json');
    tiles.registerPlugin({ name: 'pg3d', fetchData });
    tiles.downloadQueue.maxJobsPerOrigin = 2; // each is a query, and the page has other calls to make
    tiles.errorTarget = 8; // pixels
    tiles.setCamera(stage.camera);
    tiles.group.rotation.x = -Math.PI / 2;
    tiles.group.updateMatrixWorld(true);
    tiles.addEventListener('load-model', ({ scene }) => castShadows(scene));
    tiles.addEventListener('load-error', ({ error }) => report(0, error));
    tiles.addEventListener('needs-update', () => stage.redraw());
    return [layer, tiles] as const;
  });

  const update = () => {
    for (const [, tiles] of layers.filter(([, { group }]) => group.visible)) {
      tiles.setResolutionFromRenderer(stage.camera, stage.renderer);
      tiles.update();
    }
  };
  const retry = () => {
    for (const [, tiles] of layers) tiles.resetFailedTiles();
    stage.redraw();
  };
  stage.beforeFrame.add(update);
  connection.addEventListener('back', retry, { signal });
  signal.addEventListener('abort', () => {
    stage.beforeFrame.delete(update);
    for (const [, tiles] of layers) tiles.dispose();
  });
  return new Map(layers.map(([layer, tiles]) => [layer, tiles.group]));
}
