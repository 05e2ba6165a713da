// The one WebGL canvas: sky, sun, ground and camera. Y is up, and north is -Z. It draws only after a change.
import * as three from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

const HAZE = '#e3e9ef';

/** Light from all sides, which metal and glass also mirror. */
function skyLight(): three.Texture {
  const [width, height] = [64, 32];
  const pixels = new Uint8Array(width * height * 4);
  for (let y = 0; y < height; y++) {
    const colour = y < height / 2 ? [165, 158, 148, 255] : [250 - y * 1.5, 250 - y, 255, 255];
    for (let x = 0; x < width; x++) pixels.set(colour, (y * width + x) * 4);
  }
  const texture = new three.DataTexture(pixels, width, height);
  return Object.assign(texture, {
    mapping: three.EquirectangularReflectionMapping,
    colorSpace: three.SRGBColorSpace,
    needsUpdate: true,
  });
}

export function isMesh(object: three.Object3D): object is three.Mesh {
  return object instanceof three.Mesh;
}

export function castShadows(root: three.Object3D): void {
  root.traverse((object) => {
    object.castShadow = object.receiveShadow = true;
  });
}

export function dispose(root: three.Object3D): void {
  root.traverse((object) => {
    const { geometry, material } = object as Partial<three.Mesh>;
    geometry?.dispose();
    if (object instanceof three.InstancedMesh) object.dispose();
    for (const each of [material ?? []].flat()) {
      for (const value of Object.values(each)) if (value instanceof three.Texture) value.dispose();
      each.dispose();
    }
  });
}

/** From how far along `back` the box fills the view, whose half height is `slope` times the distance. */
function distanceToFit(box: three.Box3, back: three.Vector3, slope: number, aspect: number): number {
  const right = new three.Vector3(0, 1, 0).cross(back).normalize();
  const up = back.clone().cross(right);
  const half = box.getSize(new three.Vector3()).divideScalar(2);
  const reach = ({ x, y, z }: three.Vector3) =>
    Math.abs(x * half.x) + Math.abs(y * half.y) + Math.abs(z * half.z);
  return Math.max(reach(right) / aspect, reach(up)) / slope + reach(back) * 0.6;
}

function createRenderer(): three.WebGLRenderer {
  try {
    return new three.WebGLRenderer({ antialias: true });
  } catch {
    throw new Error(
      'This browser cannot draw in 3D. It needs WebGL 2, which may be turned off in its settings.',
    );
  }
}

export class Stage {
  private static instance?: Stage;

  /** The stage, emptied. Browsers allow few WebGL contexts, so all views share it. */
  static take(): Stage {
    const stage = (Stage.instance ??= new Stage());
    stage.discard(...stage.content.children, ...stage.marks.children, ...stage.fixtures.children);
    stage.beforeFrame.clear();
    Object.assign(stage, { flight: undefined, wireframe: false, even: false });
    stage.orbit.enabled = true;
    stage.orbit.mouseButtons = { LEFT: three.MOUSE.ROTATE, MIDDLE: three.MOUSE.PAN, RIGHT: three.MOUSE.PAN };
    return stage;
  }

  readonly renderer = createRenderer();
  readonly canvas = this.renderer.domElement;
  readonly camera = new three.PerspectiveCamera(45);
  readonly orbit = new OrbitControls(this.camera, this.canvas);
  /** What can be picked, and what is drawn over it. */
  readonly content = new three.Group();
  readonly marks = new three.Group();
  /** Marks that a pick does not clear. */
  readonly fixtures = new three.Group();
  /** While it has children, they stand in for the content right of the divide, but for what is `shared`. */
  readonly rival = new three.Group();
  shared?: three.Object3D;
  readonly sun = new three.DirectionalLight('#fff3e0');
  readonly ground = new three.Mesh(
    new three.CircleGeometry(1, 32).rotateX(-Math.PI / 2),
    new three.MeshLambertMaterial({ color: '#c9d0bd', depthWrite: false }),
  );
  /** The way to the sun. */
  sunward = new three.Vector3(-0.33, 0.77, 0.55);
  wireframe = false;
  /** Whether the light comes from all sides, so that colours can be read against a legend. */
  even = false;
  readonly beforeFrame = new Set<() => void>();

  private readonly scene = new three.Scene();
  private readonly fog = new three.Fog(HAZE);
  private readonly wires = new three.MeshBasicMaterial({ color: '#33404f', wireframe: true });
  private readonly discarded: three.Object3D[] = [];
  private flight?: {
    began: number;
    from: [three.Vector3, three.Vector3];
    to: [three.Vector3, three.Vector3];
  };
  private wanted = false;
  private division = 0.5;

  private constructor() {
    this.renderer.shadowMap.enabled = this.sun.castShadow = this.ground.receiveShadow = true;
    this.renderer.toneMapping = three.NeutralToneMapping;
    this.sun.shadow.mapSize.set(2048, 2048);
    this.ground.renderOrder = -1;
    Object.assign(this.scene, {
      background: new three.Color(HAZE),
      fog: this.fog,
      environment: skyLight(),
    });
    this.scene.add(
      this.content,
      this.rival,
      this.marks,
      this.fixtures,
      this.sun,
      this.sun.target,
      this.ground,
    );
    Object.assign(this.orbit, {
      maxPolarAngle: Math.PI * 0.495,
      zoomToCursor: true,
      screenSpacePanning: false,
      minDistance: 1,
    });
    this.orbit.addEventListener('change', () => this.redraw());
    this.orbit.addEventListener('start', () => (this.flight = undefined));
    this.canvas.ariaLabel = '3D view';
    this.canvas.tabIndex = 0;
    this.canvas.addEventListener('webglcontextrestored', () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
  }

  /** They are freed after the next frame, so that what replaces them finds its shaders still compiled. */
  discard(...objects: three.Object3D[]): void {
    for (const object of objects) object.removeFromParent();
    this.discarded.push(...objects);
    this.redraw();
  }

  redraw(): void {
    if (!this.wanted) requestAnimationFrame(() => this.draw());
    this.wanted = true;
  }

  /** Looks at the box from the south-east or, after a flight, from the side that it looks from now. */
  frame(box: three.Box3, fly = false): void {
    const target = box.getCenter(new three.Vector3());
    const side = fly
      ? this.camera.position.clone().sub(this.orbit.target).setY(0)
      : new three.Vector3(0.5, 0, 1);
    const aspect = this.canvas.clientWidth / this.canvas.clientHeight || 1;
    const back = side
      .setLength(1)
      .setY(fly ? 1 : 0.7)
      .normalize();
    const distance = distanceToFit(box, back, Math.tan((this.camera.fov * Math.PI) / 360), aspect);
    const eye = back.multiplyScalar(fly ? Math.max(distance * 1.5, 45) : Math.max(distance, 1)).add(target);
    const from: [three.Vector3, three.Vector3] = [this.camera.position.clone(), this.orbit.target.clone()];
    this.flight = { began: fly ? performance.now() : -Infinity, from, to: [eye, target] };
    this.advanceFlight();
  }

  private advanceFlight(): void {
    if (!this.flight) return;
    const { began, from, to } = this.flight;
    const part = three.MathUtils.smoothstep(performance.now() - began, 0, 700);
    this.camera.position.lerpVectors(from[0], to[0], part);
    this.orbit.target.lerpVectors(from[1], to[1], part);
    this.orbit.update();
    if (part === 1) this.flight = undefined;
    this.redraw();
  }

  /** Everything visible along a ray, nearest first. */
  hits(ray: three.Raycaster): three.Intersection[] {
    return ray
      .intersectObjects(this.content.children.filter(({ visible }) => visible))
      .filter(({ face }) => face);
  }

  /** Nothing is hit where the rival is shown. With `orGround`, the level ground counts too. */
  hitUnder({ offsetX, offsetY }: MouseEvent, orGround = false): three.Intersection | undefined {
    const ray = new three.Raycaster();
    const [across, down] = [offsetX / this.canvas.clientWidth, offsetY / this.canvas.clientHeight];
    if (this.rival.children.length && across > this.division) return undefined;
    ray.setFromCamera(new three.Vector2(across * 2 - 1, 1 - down * 2), this.camera);
    return this.hits(ray)[0] ?? (orGround ? ray.intersectObject(this.ground)[0] : undefined);
  }

  /** Shadows are sharpest if they cover only what is in view. */
  private placeSun(reach: number): void {
    const daylight = three.MathUtils.smoothstep(this.sunward.y, -0.15, 0.1);
    this.sun.intensity = (this.even ? 0.5 : 2.3) * three.MathUtils.smoothstep(this.sunward.y, 0, 0.06);
    this.scene.environmentIntensity = this.even ? 1.25 : 0.2 + 0.42 * daylight;
    const back = reach * 2 + 300;
    this.sun.target.position.copy(this.orbit.target);
    this.sun.position.copy(this.orbit.target).addScaledVector(this.sunward, back);
    Object.assign(this.sun.shadow.camera, {
      left: -reach,
      right: reach,
      top: reach,
      bottom: -reach,
      far: back * 2,
    });
    this.sun.shadow.camera.updateProjectionMatrix();
    this.sun.shadow.normalBias = reach / 500;
  }

  /** `share` is of the width, from the left. */
  divide(share: number): void {
    this.division = share;
    this.redraw();
  }

  private renderHalves(width: number, height: number): void {
    const { renderer, rival } = this;
    const left = Math.round(width * this.division);
    const own = this.content.children.filter((child) => child.visible && child !== this.shared);
    renderer.setScissorTest(true);
    for (const right of [true, false]) {
      rival.visible = right;
      for (const child of own) child.visible = !right;
      renderer.setScissor(right ? left + 1 : 0, 0, right ? width : Math.max(left - 1, 0), height);
      renderer.render(this.scene, this.camera);
    }
    renderer.setScissorTest(false);
  }

  private draw(): void {
    this.wanted = false;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !height) return;
    const [size, ratio] = [this.renderer.getSize(new three.Vector2()), Math.min(devicePixelRatio, 2)];
    if (size.x !== width || size.y !== height || ratio !== this.renderer.getPixelRatio())
      this.renderer.setDrawingBufferSize(width, height, ratio);
    this.advanceFlight();
    const distance = this.camera.position.distanceTo(this.orbit.target);
    const far = distance * 12 + 2500;
    Object.assign(this.camera, {
      aspect: width / height,
      near: this.orbit.enabled ? distance / 40 : 0.3,
      far,
    });
    this.camera.updateProjectionMatrix();
    this.camera.updateMatrixWorld();
    for (const prepare of this.beforeFrame) prepare();

    Object.assign(this.fog, { near: far / 5, far });
    this.ground.position.set(this.camera.position.x, this.ground.position.y, this.camera.position.z);
    this.ground.scale.setScalar(far);
    this.ground.visible = !this.wireframe;
    this.scene.overrideMaterial = this.wireframe ? this.wires : null;
    this.placeSun(this.orbit.enabled ? distance * 0.9 : 120);
    if (this.rival.children.length) this.renderHalves(width, height);
    else this.renderer.render(this.scene, this.camera);
    this.discarded.splice(0).forEach(dispose);
  }
}
