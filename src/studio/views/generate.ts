// The dialog that generates a city, with all that it will be made from in view.
import { act, dialog, field, fill, h, nameInput, select, type Choice } from '../dom';
import { saveText } from '../editor/document';
import type { Draft } from '../memory';
import type { Place, Project } from '../project';
import type { Generation } from '../rows';
import { recallSettings, Setup, type Inherited, type Settings } from '../setup';
import { Latest } from '../transport';
import { watched } from './progress';
import { usualRules } from './starting';

const STORES: Choice[] = [
  ['all', 'Down to vertices'],
  ['shapes', 'Shapes (faster)'],
  ['merged', 'One shape for each row'],
];

interface Start {
  rules: string;
  settings: Settings;
  inherited?: Inherited;
  /** The generation to replace, and how it was made. */
  again?: { name: string; made: Generation['arguments'] };
  warning?: string;
}

/** The fields that choose rules and what they run on. */
class Ingredients {
  readonly fields = h('div', 'pairs');
  readonly more = h('div', 'stack');
  setup: Setup;
  ready: Promise<void> = Promise.resolve();
  private readonly reading: Latest;
  private drawn = '';

  constructor(
    private readonly project: Project,
    public place: Place,
    start: Start,
    closed: AbortSignal,
  ) {
    this.reading = new Latest(closed);
    this.setup = this.open(structuredClone(start.settings), start.inherited);
    this.read();
  }

  /** A generation, and a layer's preview, were made with the saved rules. */
  private get draft(): Draft | null {
    return this.setup.inherited?.exact ? null : this.project.memory.draft(this.place);
  }

  private open(settings: Settings, inherited?: Inherited): Setup {
    return Object.assign(new Setup(this.project, settings, () => this.read()), { inherited });
  }

  /** What is shown carries over, unless the user has chosen otherwise for those rules. */
  private choose(rules: string): void {
    const { recipe, source } = this.setup;
    const { boundary, seed } = recipe;
    this.place = { kind: 'rules', name: rules };
    const shown = { boundary, seed, source: this.setup.settings.source };
    const inherited = { params: recipe.params ?? {}, source: source?.source, exact: false };
    this.setup = this.open({ ...shown, ...recallSettings(this.project, this.place) }, inherited);
    this.drawn = '';
    this.read();
  }

  private read(): void {
    const { place, setup } = this;
    const text = this.draft?.text;
    const ready = setup
      .read({ rules: place.name, text }, this.reading.next())
      .then(() => this.draw(text !== undefined));
    act(() => (this.ready = ready));
  }

  private draw(unsaved: boolean): void {
    const { project, place, setup } = this;
    if (this.drawn === (this.drawn = setup.outline)) return;
    const areas: Choice[] = [['', 'Everything'], ...setup.boundaryChoices()];
    fill(
      this.fields,
      field(
        'Rules',
        select(project.choices('rules'), place.name, (name) => this.choose(name)),
      ),
      field('Source', setup.sourceMenu()),
      field(
        'Area',
        select(areas, setup.boundary, (boundary) => setup.change({ boundary })),
      ),
      field('Seed', setup.seedInput()),
    );
    const note = unsaved && h('small', {}, `The unsaved text of ${place.name} is saved first.`);
    fill(this.more, note, setup.layerBoxes(), setup.attributes.element);
  }

  async saveDraft(): Promise<void> {
    const { project, place, draft } = this;
    if (!draft) return;
    await saveText(project, place, draft.text, draft.basedOn);
    project.memory.keepDraft(place, null);
  }
}

function freeName(project: Project): string {
  let number = 1;
  while (project.part({ kind: 'generation', name: `v${number}` })) number++;
  return `v${number}`;
}

/** Without `given`, it starts from the rules that were last open, as they were shown. */
export async function generate(project: Project, given?: Start): Promise<void> {
  const place: Place = { kind: 'rules', name: given?.rules ?? (await usualRules(project)) };
  const start = given ?? { rules: place.name, settings: recallSettings(project, place) };
  const made = start.again?.made;
  const open = new AbortController();
  const ingredients = new Ingredients(project, place, start, open.signal);
  await ingredients.ready;

  const replacing = start.warning ? undefined : start.again?.name;
  const name = nameInput(replacing ?? freeName(project));
  const key = h('input', { value: made?.key ?? '', placeholder: 'The primary key', spellcheck: false });
  const srid = h('input', { type: 'number', value: `${made?.srid ?? ''}`, placeholder: 'Automatic' });
  const store = select(STORES, made?.store);
  const trace = h('input', { type: 'checkbox', checked: made?.trace ?? false });
  const replace = h('input', { type: 'checkbox', checked: replacing !== undefined });
  const meter = h('div', 'meter');

  const submit = async (signal: AbortSignal) => {
    await ingredients.ready;
    await ingredients.saveDraft();
    const { recipe } = ingredients.setup;
    const { start: symbol, z_unit, max_iterations, on_problem, workers } = made ?? {};
    const args = {
      ...(made?.rules === recipe.rules && { start: symbol, max_iterations, on_problem, workers }),
      ...(project.table(made?.source)?.source === recipe.source && { z_unit }),
      ...recipe,
      key: key.value || undefined,
      srid: srid.value ? srid.valueAsNumber : undefined,
      store: store.value,
      trace: trace.checked,
      replace: replace.checked,
    };
    await watched(meter, 'pg3d_generate', { project: project.name, generation: name.value, ...args }, signal);
  };
  const body = [
    start.warning && h('p', 'failure', start.warning),
    h('div', 'pairs', field('Name', name), field('Store', store), field('Key', key), field('SRID', srid)),
    ingredients.fields,
    ingredients.more,
    h('label', {}, trace, 'Keep every iteration, to step through them'),
    h('label', {}, replace, 'Replace a generation of this name'),
    meter,
  ];
  const done = await dialog({ title: 'Generate', body, confirm: 'Generate', className: 'wide', submit });
  open.abort();
  if (done) await project.reloadAndOpen({ kind: 'generation', name: name.value });
}

/** Offers to replace a generation, unless something that it was made from is gone. */
export async function generateAgain(
  project: Project,
  name: string,
  made: Generation['arguments'],
): Promise<void> {
  await project.reload();
  const { rules, boundary, seed, layers, params = {} } = made;
  const source = project.table(made.source, made.geom);
  const hasRules = project.part({ kind: 'rules', name: rules });
  const gone = [!hasRules && `rule set ${rules}`, made.source && !source && `table ${made.source}`].filter(
    Boolean,
  );
  await generate(project, {
    rules: hasRules ? rules : await usualRules(project),
    settings: {
      source: source ? project.sourceId(source) : made.source,
      layers,
      boundary,
      seed,
      ...(!made.source && { source: '' }),
    },
    inherited: { params, source: source?.source, exact: Boolean(hasRules) },
    again: { name, made },
    warning: gone.length
      ? `${name} was made with the ${gone.join(' and the ')}, which the project no longer has.`
      : undefined,
  });
}
