// Ways to begin: a new rule set or layer, or the library's rules on a table.
import { dialog, field, nameInput, select, type Choice } from '../dom';
import { saveText } from '../editor/document';
import { rulesFor } from '../guess';
import { quoted } from '../names';
import { describe } from '../plan';
import type { Place, Project } from '../project';
import type { Params, Source } from '../rows';
import { recallSettings, type Settings } from '../setup';
import { row } from '../transport';

const STARTER = `// Type, and the city follows.
// Ctrl+Space lists the operations.
floors := 3 range(1, 12);
floorHeight := 3.0 range(2.5, 5);
pitch := 30 range(5, 60);
walls := '#e9dcc3';
ground := '';        // a raster table

// Each row starts at the first rule.
Lot --> fall := groundMax(%s, @ground)
              - groundMin(%s, @ground)
        placePolygonOnSurface(@ground)
        color(@walls)
        extrude(fall + @floors * @floorHeight)
        { hasTag(%p, 'Side') %each : Wall,
          hasTag(%p, 'Top') : Roof };

Roof --> roofHip(@pitch, 0.3)
         color('#b5593c') Tiles;

// Party walls get no windows.
Wall --> cutHidden('Wall')
         { hasTag(%p, 'Exposed')
           AND width(scope(%p)) > 2.5
           AND height(scope(%p)) > 2.5
           %each : Facade, %rest : Blank };

Facade --> repeatY(@floorHeight) repeatX(3)
           { true %each : Bay };

Bay --> sliceX([%f, 1.2, %f], ['A', 'Middle', 'A'])
        sliceY([0.9, 1.4, %f], ['A', 'Pane', 'A'],
               hasTag(%p, 'Middle'))
        color('#46637f', hasTag(%p, 'Pane'))
        Front;
`;

/** A copy starts with the table, area and values that its original shows. */
export async function createRules(project: Project, from = '', shown?: Settings): Promise<void> {
  const name = nameInput(from && `my_${from}`);
  const copies = project.choices('rules').map(([each]): Choice => [each, `A copy of ${each}`]);
  const basis = select([['', 'A simple building'], ...copies], from);
  const place = (): Place => ({ kind: 'rules', name: name.value });
  const submit = async () => {
    const original: Place = { kind: 'rules', name: basis.value };
    await saveText(project, place(), basis.value ? (await project.text(original)).source : STARTER, null);
    const settings = basis.value === from && shown ? shown : recallSettings(project, original);
    project.memory.remember('settings', place(), settings);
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
