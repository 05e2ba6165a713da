// Ways to begin: a new rule set or layer, or the library's rules on a table.
import { dialog, field, nameInput, select, type Choice } from '../dom';
import { saveText } from '../editor/document';
import { rulesFor } from '../guess';
import { quoted } from '../names';
import { describe } from '../plan';
import type { Place, Project } from '../project';
import type { Params, Source } from '../rows';
import { recallSettings, type Settings } from '../setup';
import { STARTERS } from '../starters';
import { row } from '../transport';

/** `from` is a starter's key, or a colon and a rule set's name. `shown` is the table, area and values to start with. */
export async function createRules(project: Project, from = 'building', shown?: Settings): Promise<void> {
  const name = nameInput(`my_${from.replace(':', '')}`);
  const starters = [...STARTERS].map(([key, { label }]): Choice => [key, label]);
  const copies = project.choices('rules').map(([each]): Choice => [`:${each}`, `A copy of ${each}`]);
  const basis = select([...starters, ...copies], from);
  const place = (): Place => ({ kind: 'rules', name: name.value });
  const submit = async () => {
    const starter = STARTERS.get(basis.value);
    const original: Place = { kind: 'rules', name: basis.value.slice(1) };
    await saveText(project, place(), starter?.text ?? (await project.text(original)).source, null);
    const recalled = starter ? {} : recallSettings(project, original);
    project.memory.remember('settings', place(), basis.value === from && shown ? shown : recalled);
  };
  const body = [field('Name', name), field('Start from', basis)];
  if (await dialog({ title: 'New rule set', body, confirm: 'Create', submit }))
    await project.reloadAndOpen(place());
}

export function firstRule(project: Project, rules: string): Promise<string | null> {
  const args = { project: project.name, source: `import ${quoted(rules)};` };
  return row<{ symbol: string | null }>('pg3d_first_rule', args).then(({ symbol }) => symbol);
}

export async function createLayer(project: Project): Promise<void> {
  const name = nameInput();
  const source = Object.assign(select(project.sourceChoices()), { required: true });
  const rules = select(project.choices('rules'), await usualRules(project));
  const place = (): Place => ({ kind: 'layer', name: name.value });
  const submit = async () => {
    const table = quoted(project.source(source.value)?.source ?? '');
    const symbol = (await firstRule(project, rules.value)) ?? 'Lot';
    await saveText(project, place(), `loadSource(${table})\n{ true %row : ${symbol} }\n`, null);
    project.memory.remember('settings', place(), { rules: rules.value } satisfies Settings);
  };
  const body = [
    field('Name', name),
    field('Source', source),
    field('For', rules, 'Its rows start at their first rule.'),
  ];
  if (await dialog({ title: 'New layer', body, confirm: 'Create', submit }))
    await project.reloadAndOpen(place());
}

/** The rule set that was last open, or else the project's own, or else the library's for its likeliest table. */
export async function usualRules(project: Project): Promise<string> {
  const [source] = project.vectorSources();
  const known =
    project.part({ kind: 'rules', name: project.lastRules }) ??
    project.partsOf('rules').find(({ library }) => !library);
  return known?.name ?? (source ? rulesFor(await describe(source)).rules : 'extrude');
}

/** Opens a library rule set on a table, or with `source` '' on the tables that `tables` gives its attributes. */
export function preview(
  project: Project,
  rules: string,
  source: string,
  table: Source,
  tables: Params = {},
): void {
  const place: Place = { kind: 'rules', name: rules };
  const { seed, sample, choices } = recallSettings(project, place);
  const on = source && table.source;
  const kept = Object.entries(choices ?? {}).filter(([, choice]) => source || choice.on === undefined);
  const given = Object.entries(tables).map(([name, value]) => [name, { value, instead: '', on }] as const);
  const settings = {
    seed,
    sample,
    source,
    table: project.sourceId(table),
    choices: Object.fromEntries([...kept, ...given]),
  };
  project.memory.remember('settings', place, settings satisfies Settings);
  project.open(place);
}

export async function showIn3d(project: Project, source: Source): Promise<void> {
  const { rules, layer } = rulesFor(await describe(source));
  if (layer) preview(project, rules, '', source, { [layer]: source.source });
  else preview(project, rules, project.sourceId(source), source);
}
