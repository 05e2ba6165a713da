// Guesses that let rules show a city before the user has chosen anything. Each shows in a control that overrides it.
import type { Project } from './project';
import type { Load, Params, Source, SourceFacts } from './rows';

const BUILDINGS = /buildings?|footprints?|lots|parcels/i;
const SUBJECTS = new RegExp(`${BUILDINGS.source}|roads|streets|trees|blocks`, 'i');
const RASTER_NAMES = new Map([
  ['ground', ['dem', 'dtm', 'terrain', 'ground']],
  ['surface', ['dsm', 'surface']],
]);

/** The library rule set that makes the most of a table. With `layer`, the table is that attribute's value. */
export function rulesFor({ columns, dimension }: SourceFacts): { rules: string; layer?: string } {
  const has = (pattern: RegExp) => columns.some(({ name }) => pattern.test(name));
  if (columns.some(({ type }) => type.endsWith('pg3d_mesh'))) return { rules: 'as_is' };
  if (dimension === 0 || dimension === 1) return { rules: 'osm_city', layer: dimension ? 'roads' : 'trees' };
  return {
    rules: has(/^(building|other_tags|tags|(building[:_ -])?levels|building_l)$/i)
      ? 'osm_buildings'
      : 'extrude',
  };
}

/** The `field` and `unit` with which `extrude` finds heights in a table that has no column `height`. */
export function heightsIn(columns: string[]): Params {
  const [height, floors] = [/height/i, /floors|storeys|stories/i].map((pattern) =>
    columns.find((name) => pattern.test(name)),
  );
  if (columns.some((name) => name.toLowerCase() === 'height')) return {};
  return height ? { field: height } : floors ? { field: floors, unit: '3' } : {};
}

export function takesRaster(attribute: string): boolean {
  return RASTER_NAMES.has(attribute);
}

/** For an attribute such as `roads`: beside porto_buildings, that is porto_roads. */
export function tableFor(
  project: Project,
  attribute: string,
  beside: Source | undefined,
): Source | undefined {
  const prefix = beside?.name.slice(0, Math.max(0, beside.name.search(SUBJECTS))) ?? '';
  const rasters = RASTER_NAMES.get(attribute);
  const names = rasters
    ? [`${beside?.name ?? ''}_`, prefix, ''].flatMap((start) => rasters.map((name) => start + name))
    : [prefix + attribute];
  const near = project.sources.filter(
    ({ schema }) => schema === project.name || schema === beside?.schema || (rasters && schema === 'public'),
  );
  return names.flatMap((name) => near.filter((source) => source.name === name))[0];
}

/** How a library rule set was last used on a table. */
export function lastParams(project: Project, rules: string, source: Source | undefined): Params | undefined {
  return project
    .partsOf('generation')
    .sort((a, b) => Date.parse(b.modified ?? '') - Date.parse(a.modified ?? ''))
    .map(({ details }) => details?.arguments)
    .find((made) => made?.rules === rules && project.table(made.source)?.source === source?.source)?.params;
}

/**
 * The layer that rules are chiefly about, if they bring their own. Layers that an attribute names are mostly
 * context for a source, unless a file begins with its buildings.
 */
export function chiefLoad(loads: Load[]): Load | undefined {
  const opens = (load: Load) =>
    !loads.some(({ rule_set, line }) => rule_set === load.rule_set && line < load.line);
  return loads.find((load) =>
    load.attribute === null ? load.table_name : BUILDINGS.test(load.attribute) && opens(load),
  );
}
