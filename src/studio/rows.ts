// The rows that the SQL functions return.

export type Point = [x: number, y: number];
export type Point3 = [x: number, y: number, z: number];
export type Box = [west: number, south: number, east: number, north: number];
export type Extent = [west: number, south: number, low: number, east: number, north: number, high: number];
export type Params = Record<string, string | number | boolean>;
export type Fields = Record<string, string | null>;

export type Shape =
  | { type: 'Point'; coordinates: Point }
  | { type: 'LineString'; coordinates: Point[] }
  | { type: 'Polygon'; coordinates: Point[][] };

export type PartKind = 'rules' | 'layer' | 'boundary' | 'texture' | 'model' | 'weather' | 'generation';

export interface Part {
  kind: PartKind;
  name: string;
  library: boolean;
  modified: string | null;
  /** A texture or model has only a version, and whether it `overrides` one of the library's. */
  details: (Pick<Generation, 'arguments' | 'finished' | 'srid'> & { overrides?: boolean }) | null;
}

export interface Source {
  source: string;
  schema: string;
  name: string;
  geom: string;
  type: string;
  rows: number | null;
  custom: boolean;
}

export interface SourceFacts {
  rows: number;
  srid: number;
  crs: string | null;
  degrees: boolean;
  extent: Box | null;
  columns: { name: string; type: string }[];
  sample: Fields[];
  query: string | null;
  dimension: number | null;
}

export interface Builtin {
  name: string;
  role: string;
  signature: string;
  summary: string;
  example: string | null;
}

export interface RuleText {
  source: string;
  modified: string | null;
  library: boolean;
}

export interface Finding {
  line: number;
  /** 0 for the whole line. */
  col: number;
  severity: 'error' | 'warning';
  message: string;
  /** The import that `line` and `col` lie in, and where the text imports it. */
  rule_set: string | null;
  import_line: number | null;
  import_col: number | null;
}

export interface Attribute {
  name: string;
  type: string;
  /** Null unless it is written as one literal. */
  default_value: Params[string] | null;
  description: string | null;
  minimum: number | null;
  maximum: number | null;
  step: number | null;
  choices: Params[string][] | null;
  group_name: string | null;
  hidden: boolean;
}

export interface Load {
  name: string | null;
  rule_set: string | null;
  line: number;
  table_name: string | null;
  attribute: string | null;
}

/** The arguments that pg3d_generate and pg3d_preview share. */
export interface Recipe {
  rules: string;
  source?: string;
  layers?: string[];
  start?: string;
  key?: string;
  geom?: string;
  z_unit?: string;
  boundary?: string;
  seed?: number;
  max_iterations?: number;
  params?: Params;
  srid?: number;
}

/** How a copy was coloured. With `labels`, each has one of the colours. */
export interface Painting {
  generation: string;
  color_by: string | null;
  low: number;
  high: number;
  colors: string[];
  report?: string;
  labels?: string[];
  since?: string;
  eye?: Point3;
}

export interface Report {
  report: string;
  /** Null unless its values are numbers. */
  total: number | null;
}

export interface Generation {
  arguments: Recipe & {
    trace?: boolean;
    store?: string;
    on_problem?: string;
    workers?: number;
    painted?: Painting;
    /** Those that a scenario joins. */
    generations?: string[];
  };
  finished: boolean;
  srid: number;
  features: number | null;
  shapes: number | null;
  polygons: number | null;
  iterations: number | null;
  problems: number | null;
  layers: { layer: string; rows: number; built: number }[];
  rule_sources?: Record<string, string> | null;
  changed_rules: string[];
}

/** Rows that serve only as context are left out. */
export function builtRows({ layers }: Generation): number {
  return layers.reduce((sum, { built }) => sum + built, 0);
}

/** Problems that differ only in their rows. */
export interface Cause {
  cause: string;
  layer: string;
  kind: string;
  rule: string | null;
  rule_set: string | null;
  line: number | null;
  message: string;
  problems: number;
}

export interface Problem extends Omit<Cause, 'problems'> {
  source_id: string | null;
  extent: Extent | null;
}

export interface Step {
  symbol: string;
  iteration: number;
  line: number | null;
  rule: string | null;
  rule_set: string | null;
}

export interface Picked {
  layer: string;
  symbol: string;
  source_id: string | null;
  tags: string[] | null;
  color: string;
  area: number;
  rings: Point3[][];
  bounds: Box | null;
  reports: Record<string, unknown> | null;
  steps: Step[];
  fields: Fields | null;
}

/** Where a city lies. Without an extent it is empty. */
export interface Placement {
  extent: Extent | null;
  /** Where to look first, if the whole would show too little. */
  focus?: Extent | null;
  origin: Point3;
  /** The tables that it stands on but does not hold. */
  ground?: string[];
}

export interface Tilesets extends Placement {
  tilesets: Record<string, object>;
}

export interface Preview extends Placement {
  generation: Generation;
  layers: string[];
  /** How many rows failed. */
  failed: number;
  causes: Cause[];
  problems: Problem[];
}

/** A preview names its draft after the database session. */
export function isDraftName(name: string | null): boolean {
  return /^pg3d_preview_\d+$/.test(name ?? '');
}

export function polygonText(srid: number, ring: Point[]): string {
  return `SRID=${srid};POLYGON((${[...ring, ...ring.slice(0, 1)].map((point) => point.join(' ')).join(',')}))`;
}

export function boxText(srid: number, [west, south, east, north]: Box): string {
  const corner = (x: number, y: number): Point => [x, y];
  return polygonText(srid, [
    corner(west, south),
    corner(east, south),
    corner(east, north),
    corner(west, north),
  ]);
}
