// A stored generation as 3D Tiles, whose content the database makes when a tile comes into view.
import { TilesRenderer } from '3d-tiles-renderer/three';
import type { Tilesets } from '../rows';
import { connection, files } from '../transport';
import { castShadows } from './stage';
import type { Viewer } from './viewer';

interface Request {
  project: string;
  generation: string;
  iteration?: number;
}

/** Shows the city until the signal aborts. `report` hears how many tiles are on their way, and of failures. */
export function stream(
  viewer: Viewer,
  city: Tilesets,
  request: Request,
  signal: AbortSignal,
  report: (waiting: number, failure?: unknown) => void,
): void {
  const { stage } = viewer;
  let waiting = 0;
  const layers = Object.entries(city.tilesets).map(([layer, tileset]) => {
    async function fetchData(url: string, options: RequestInit): Promise<Response> {
      const uri = url.slice(url.lastIndexOf('/') + 1);
      if (uri === 'tileset.json') return Response.json(tileset);
      report(++waiting);
      try {
        const args = { ...request, layer, uri, origin: city.origin };
        return new Response((await files('pg3d_tile', args, { signal: options.signal })).get(uri));
      } finally {
        report(--waiting);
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
    tiles.addEventListener('load-error', ({ error }) => report(waiting, error));
    tiles.addEventListener('needs-update', () => stage.redraw());
    return [layer, tiles] as const;
  });

  viewer.show(city, new Map(layers.map(([layer, tiles]) => [layer, tiles.group])));
  stage.beforeFrame = () => {
    for (const [, tiles] of layers.filter(([, { group }]) => group.visible)) {
      tiles.setResolutionFromRenderer(stage.camera, stage.renderer);
      tiles.update();
    }
  };
  const retry = () => {
    for (const [, tiles] of layers) tiles.resetFailedTiles();
    stage.redraw();
  };
  connection.addEventListener('back', retry, { signal });
  signal.addEventListener('abort', () => {
    stage.beforeFrame = undefined;
    for (const [, tiles] of layers) tiles.dispose();
  });
}
