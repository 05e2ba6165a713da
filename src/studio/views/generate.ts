// The dialog that generates a city, and follows its progress.
import { count, dialog, field, fill, h, nameInput, numberInput, select, toast, type Choice } from '../dom';
import type { Project } from '../project';
import { PROBLEMS_LISTED, type Generation, type Recipe } from '../rows';
import { row, rows, type Message } from '../transport';

interface Progress {
  generation: string;
  phase: string;
  rows_done: number;
  rows_total: number | null;
}

/** Runs a long call on a generation, showing pg3d_progress in `meter`. Leaving the page would cancel it. */
export async function watched<Row>(
  meter: HTMLElement,
  name: string,
  args: { project: string; generation: string },
  signal: AbortSignal,
): Promise<Row> {
  // The view has the name in ASCII, and perhaps cut short.
  const bytes = new TextEncoder().encode(`${args.project}.${args.generation}`);
  const title = String.fromCharCode(...bytes.map((byte) => (byte < 32 || byte > 126 ? 63 : byte)));
  const [bar, label, ended] = [h('progress'), h('small', {}, 'Starting'), new AbortController()];
  const follow = async () => {
    const all = await rows<Progress>('pg3d_progress', null, { signal: ended.signal });
    const own = all.find(
      ({ generation }) => generation === title || (generation.length > 25 && title.startsWith(generation)),
    );
    if (own) {
      const { phase, rows_done: done, rows_total: total } = own;
      if (total && phase !== 'indexing') Object.assign(bar, { max: total, value: done });
      else bar.removeAttribute('value');
      fill(label, `${phase}: ${total ? `${count(done)} of ${count(total, 'row')}` : count(done, 'row')}`);
    }
    setTimeout(() => void follow().catch(() => undefined), 250);
  };
  const notice = ({ code, message }: Message) => {
    if (code?.startsWith('01') && code !== PROBLEMS_LISTED) toast(message, 'error');
  };
  fill(meter, bar, label);
  addEventListener('beforeunload', (event) => event.preventDefault(), { signal: ended.signal });
  follow().catch(() => undefined);
  try {
    return await row<Row>(name, args, { signal, notice });
  } finally {
    ended.abort();
    fill(meter);
  }
}

function freeName(project: Project): string {
  const taken = new Set(project.partsOf('generation').map(({ name }) => name));
  let number = 1;
  while (taken.has(`v${number}`)) number++;
  return `v${number}`;
}

/** With `again`, it offers to replace that generation. */
export async function generate(
  project: Project,
  recipe: Partial<Generation['arguments']> = {},
  again?: string,
): Promise<void> {
  const names = (kind: 'rules' | 'boundary') => project.partsOf(kind).map(({ name }): Choice => [name, name]);
  // A generation made elsewhere may name its source or boundary in a way of its own.
  const keeping = (choices: Choice[], value = ''): Choice[] =>
    choices.some(([each]) => each === value) ? choices : [...choices, [value, value.slice(0, 40)]];
  const known = project.sources.find(
    ({ source, geom }) => source === recipe.source && geom === (recipe.geom ?? geom),
  );
  const sourceId = known
    ? project.sourceId(known)
    : recipe.rules
      ? (recipe.source ?? '')
      : (project.sourceChoices()[0]?.[0] ?? '');

  const name = nameInput(again ?? freeName(project));
  const rules = select(names('rules'), recipe.rules);
  const source = select(keeping([...project.sourceChoices(), ['', 'The layers']], sourceId), sourceId);
  const boundary = select(
    keeping([['', 'Everything'], ...names('boundary')], recipe.boundary),
    recipe.boundary,
  );
  const seed = numberInput(recipe.seed ?? 0);
  const key = h('input', { value: recipe.key ?? '', placeholder: 'The primary key', spellcheck: false });
  const srid = h('input', { type: 'number', value: `${recipe.srid ?? ''}`, placeholder: 'Automatic' });
  const stores: Choice[] = [
    ['all', 'Shapes, polygons, vertices'],
    ['shapes', 'Shapes (faster)'],
    ['merged', 'One shape for each row'],
  ];
  const store = select(stores, recipe.store);
  const trace = h('input', { type: 'checkbox', checked: recipe.trace ?? false });
  const replace = h('input', { type: 'checkbox', checked: again !== undefined });
  const params = Object.entries(recipe.params ?? {}).map(
    ([attribute, value]) => `${attribute} = ${JSON.stringify(value)}`,
  );
  const meter = h('div', 'meter');

  const submit = (signal: AbortSignal) => {
    const table = project.source(source.value);
    const chosen: Recipe = {
      ...(rules.value === recipe.rules ? recipe : {}),
      rules: rules.value,
      source: table?.source ?? (source.value || undefined),
      geom: !table ? recipe.geom : table.source === source.value ? undefined : table.geom,
      boundary: boundary.value || undefined,
      seed: seed.valueAsNumber,
      key: key.value || undefined,
      srid: srid.value ? srid.valueAsNumber : undefined,
    };
    const options = { store: store.value, trace: trace.checked, replace: replace.checked };
    return watched(
      meter,
      'pg3d_generate',
      { project: project.name, generation: name.value, ...chosen, ...options },
      signal,
    );
  };
  const body = [
    h(
      'div',
      'pairs',
      field('Name', name),
      field('Rules', rules),
      field('Source', source),
      field('Area', boundary),
    ),
    h('div', 'pairs', field('Seed', seed), field('Key', key), field('SRID', srid), field('Store', store)),
    params.length > 0 && h('small', {}, `With ${params.join(', ')}`),
    h('label', {}, trace, 'Keep every iteration, to step through them'),
    h('label', {}, replace, 'Replace a generation of this name'),
    meter,
  ];
  if (await dialog({ title: 'Generate', body, confirm: 'Generate', submit }))
    await project.reloadAndOpen({ kind: 'generation', name: name.value });
}
