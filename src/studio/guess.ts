// Guesses that let rules show a city before the user has chosen anything. Each shows in a control that overrides it.
import type { Project } from './project';
import type { Load, Params, Source, SourceFacts } from './rows';

const BUILDINGS = /buildings?|footprints?|lots|parcels/i;

/** The library rule set that makes the most of a table. */
export function rulesFor({ columns }: SourceFacts): string {
  const tagged = columns.some(({ name }) => ['building', 'other_tags', 'tags'].includes(name));
  return tagged ? 'osm_buildings' : 'extrude';
}

/** For an attribute such as `roads`: beside porto_buildings, that is porto_roads. */
export function tableFor(
  project: Project,
  attribute: string,
  beside: Source | undefined,
): Source | undefined {
  const prefix = beside?.name.slice(0, Math.max(0, beside.name.search(BUILDINGS))) ?? '';
  const ground = attribute === 'ground';
  const names = ground ? [`${prefix}dem`, 'dem', 'terrain'] : [prefix + attribute];
  const near = project.sources.filter(({ schema }) => schema === project.name || schema === beside?.schema);
  return names.flatMap((name) => near.filter((source) => source.name === name))[0];
}

/** How a library rule set was last used here. */
export function lastParams(project: Project, rules: string): Params | undefined {
  return project
    .partsOf('generation')
    .filter(({ details }) => details?.arguments.rules === rules)
    .sort((a, b) => Date.parse(b.modified ?? '') - Date.parse(a.modified ?? ''))[0]?.details?.arguments
    .params;
}

/**
 * The table that the rules' own layers are chiefly about. Layers that an attribute names, such as `roads`,
 * are mostly context for a source.
 */
export function loadedTable(project: Project, loads: Load[], values: Params): Source | undefined {
  const names = loads.map(({ table_name, attribute }) =>
    attribute === null ? table_name : BUILDINGS.test(attribute) && values[attribute],
  );
  return project.vectorSources().find(({ source, name }) => names.includes(source) || names.includes(name));
}
