// What is drawn over a city to point at something.
import * as three from 'three';

const LOOK = { color: '#00b3ff', depthTest: false, transparent: true }; // no roof is this colour

/** The first loop is the polygon's outline, and the others are its holes. */
export function faceMark(loops: three.Vector3[][]): three.Object3D {
  const [outer = []] = loops;
  const normal = outer.reduce(
    (sum, point, i) => sum.add(point.clone().cross(outer.at(i - 1) ?? point)),
    new three.Vector3(),
  );
  const flatten = new three.Quaternion().setFromUnitVectors(normal.normalize(), new three.Vector3(0, 0, 1));
  const [contour = [], ...holes] = loops.map((loop) =>
    loop.map((point) => new three.Vector2().copy(point.clone().applyQuaternion(flatten))),
  );
  const face = new three.BufferGeometry().setFromPoints(loops.flat());
  face.setIndex(three.ShapeUtils.triangulateShape(contour, holes).flat());
  return new three.Group().add(
    new three.Mesh(face, new three.MeshBasicMaterial({ ...LOOK, opacity: 0.6, side: three.DoubleSide })),
    ...loops.map(
      (loop) =>
        new three.LineLoop(new three.BufferGeometry().setFromPoints(loop), new three.LineBasicMaterial(LOOK)),
    ),
  );
}

export function boxMark(box: three.Box3): three.Object3D {
  const outline = new three.Box3Helper(box, LOOK.color);
  Object.assign(outline.material, { depthTest: false, transparent: true });
  return outline;
}

/** A dot of the same size at any distance. */
export function pointMark(at: three.Vector3): three.Object3D {
  const material = new three.PointsMaterial({ ...LOOK, size: 12, sizeAttenuation: false });
  return new three.Points(new three.BufferGeometry().setFromPoints([at]), material);
}
