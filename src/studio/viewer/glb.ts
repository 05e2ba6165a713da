// Reading a GLB into objects for the stage.
import type { Object3D, Texture } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader, type GLTFLoaderPlugin, type GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { bytesOf, type Content } from '../transport';
import { castShadows } from './stage';

const MAX_KEPT_BYTES = 4 << 20;

/** By the bytes of their files. Decoding takes longer than all else, and one preview has the images of the last. */
const decoded = new Map<string, Promise<Texture>>();

function keepImages(parser: GLTFParser): GLTFLoaderPlugin {
  const { images = [] } = parser.json as { images?: { bufferView?: number }[] };
  const decode = parser.loadImageSource.bind(parser);
  parser.loadImageSource = async (index, loader) => {
    const view = images[index]?.bufferView;
    if (view === undefined) return decode(index, loader);
    const key = new TextDecoder('latin1').decode(
      (await parser.getDependency('bufferView', view)) as ArrayBuffer,
    );
    const texture = decoded.get(key) ?? decode(index, loader);
    if ([...decoded.keys()].reduce((sum, { length }) => sum + length, 0) > MAX_KEPT_BYTES) decoded.clear();
    decoded.set(key, texture);
    return (await texture).clone();
  };
  return { name: 'pg3d_images' };
}

export async function readGlb(glb: Content): Promise<Object3D> {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register(keepImages);
  const { scene } = await loader.parseAsync(await bytesOf(glb), '');
  castShadows(scene);
  return scene;
}
