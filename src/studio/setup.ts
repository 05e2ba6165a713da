// What rules are run on and with: the table or layers, the area, the seed and the attributes. The preview and the
// dialog that generates share it, so that what one shows the other uses.
import { h, numberInput, select, type Choice } from './dom';
import { AttributePanel, type Choices } from './editor/attributes';
import { chiefLoad, heightsIn, lastParams, tableFor } from './guess';
import { quoted } from './names';
import { describe } from './plan';
import type { Place, Project } from './project';
import type { Attribute, Load, Params, Recipe, Source } from './rows';
import { unlessRefused } from './transport';

/** Only what the user has chosen. The browser remembers it for each rule set or layer. */
export interface Settings {
  /** A source's id, or '' for the layers. */
  source?: string;
  /** With layers, the id of the table to look at. */
  table?: string;
  layers?: string[];
  /** A boundary's name or, from a generation that was made elsewhere, its geometry. */
  boundary?: string;
  /** Without a boundary, whether the preview takes everything in place of a sample. */
  whole?: boolean;
  sample?: { source: string; near: string | null; rows: number };
  seed?: number;
  choices?: Choices;
  /** The rule set that a layer is previewed with. */
  rules?: string;
}

/** Values from another rule set's controls or, if `exact`, all the values that these rules were run with. */
export interface Inherited {
  params: Params;
  source: string | undefined;
  exact: boolean;
}

/** The rule set, and any text that stands in for a saved one. */
export interface Texts {
  rules: string;
  text?: string;
  layer?: { name: string; text: string };
}

export function recallSettings(project: Project, place: Place): Settings {
  return (project.memory.recall('settings', place) as Settings | null) ?? {};
}

export class Setup {
  readonly attributes: AttributePanel;
  /** Of the table in view. */
  columns: string[] = [];
  inherited?: Inherited;

  private texts: Texts = { rules: '' };
  private loads: Load[] = [];
  private layerTable?: Source;
  /** The latest answer to each question, so that moving a control asks nothing again. */
  private readonly answers = new Map<string, { question: string; answer: unknown }>();

  constructor(
    private readonly project: Project,
    readonly settings: Settings,
    private readonly changed: () => void,
  ) {
    this.attributes = new AttributePanel(project, (settings.choices ??= {}), changed);
  }

  change(changes: Settings): void {
    Object.assign(this.settings, changes);
    this.changed();
  }

  private async ask<T>(topic: string, about: unknown, fetch: () => Promise<T>): Promise<T> {
    const question = JSON.stringify([about]);
    const known = this.answers.get(topic);
    const answer = known?.question === question ? (known.answer as T) : await fetch();
    this.answers.set(topic, { question, answer });
    return answer;
  }

  /** Learns the attributes and layers of the texts. Errors in them are for the compiler or the run to tell. */
  async read(texts: Texts, signal: AbortSignal): Promise<void> {
    const { project } = this;
    const source = texts.text ?? `import ${quoted(texts.rules)};`;
    const versions = project.partsOf('rules').map(({ modified }) => modified);
    const [attributes = [], loads = []] = await this.ask(
      'outline',
      [source, versions],
      async () =>
        [
          await unlessRefused(project.call<Attribute>('pg3d_attributes', { source }, signal)),
          await unlessRefused(project.call<Load>('pg3d_loads', { source }, signal)),
        ] as const,
    );
    signal.throwIfAborted();
    [this.texts, this.loads] = [texts, loads];
    this.layerTable = await this.tableOfLayers(signal);
    const { table } = this;
    this.columns = await this.ask('columns', table, async () =>
      table ? (await describe(table, signal)).columns.map(({ name }) => name) : [],
    );
    signal.throwIfAborted();
    this.attributes.show(attributes, this.source?.source ?? '', this.columns, (attribute) =>
      this.guess(attribute),
    );
  }

  /** What the layer in the editor loads, or else the first of the project's that runs. */
  private async tableOfLayers(signal: AbortSignal): Promise<Source | undefined> {
    const { project } = this;
    const running = this.layers.filter((name) => !this.loads.some((load) => load.name === name));
    const first = project.partsOf('layer').find(({ name }) => running.includes(name));
    const edited = this.texts.layer?.text;
    const loads = await this.ask('layer', edited ?? first, async () => {
      const source = edited ?? (first && (await project.text(first, signal)).source);
      return source ? unlessRefused(project.call<Load>('pg3d_loads', { source, layer: true }, signal)) : [];
    });
    return project.table(loads?.[0]?.table_name);
  }

  /** The table whose rows start at the first rule, if any. */
  get source(): Source | undefined {
    const { project, settings } = this;
    if (this.texts.layer || settings.source === '') return undefined;
    return (
      project.source(settings.source) ?? (chiefLoad(this.loads) ? undefined : project.vectorSources()[0])
    );
  }

  /** The table that is sampled, and that guesses go by. */
  get table(): Source | undefined {
    const { project, settings } = this;
    const chief = chiefLoad(this.loads);
    const named =
      settings.choices?.[chief?.attribute ?? '']?.value ?? this.inherited?.params[chief?.attribute ?? ''];
    return (
      this.source ??
      this.layerTable ??
      project.table(String(named ?? chief?.table_name ?? '')) ??
      project.source(settings.table) ??
      project.vectorSources()[0]
    );
  }

  private get allLayers(): string[] {
    const names = [...this.loads, ...this.project.partsOf('layer')].map(({ name }) => name ?? '');
    return [...new Set(names)];
  }

  /** Rules that bring their own layers run the project's only when those are ticked. */
  private get layers(): string[] {
    if (this.source) return [];
    const own = chiefLoad(this.loads) && !this.inherited?.exact && this.loads.map(({ name }) => name);
    const ticked = this.settings.layers ?? (own || this.allLayers);
    return this.allLayers.filter((name) => ticked.includes(name) || name === this.texts.layer?.name);
  }

  get boundary(): string | undefined {
    const { boundary = '' } = this.settings;
    return this.project.part({ kind: 'boundary', name: boundary }) || boundary.includes('(')
      ? boundary
      : undefined;
  }

  get recipe(): Recipe {
    const { source, layers } = this;
    return {
      rules: this.texts.rules,
      source: source?.source,
      geom: source && this.project.sourceId(source) !== source.source ? source.geom : undefined,
      layers: source || layers.length === this.allLayers.length ? undefined : layers,
      boundary: this.boundary,
      seed: this.settings.seed ?? 0,
      params: this.attributes.params,
    };
  }

  /** A user's own text is overridden only where it names no table. */
  private guess({ name, default_value: written, hidden, choices }: Attribute): Params[string] | undefined {
    const { project, inherited, source, table } = this;
    const given = inherited?.params[name];
    const sameTable = inherited?.source === source?.source;
    if (inherited?.exact && sameTable) return given;
    if (typeof given === typeof written && (sameTable || typeof given !== 'string')) return given;
    if (written === null || hidden || choices) return undefined;
    const { rules } = this.texts;
    const library = project.part({ kind: 'rules', name: rules })?.library;
    const last = library ? lastParams(project, rules, source)?.[name] : undefined;
    if (rules === 'extrude' && library && name in heightsIn(this.columns))
      return last ?? heightsIn(this.columns)[name];
    if (written !== '') return last;
    const chosen = Object.values(this.settings.choices ?? {}).some(({ value }) => value === table?.source);
    const chief = name === chiefLoad(this.loads)?.attribute && !chosen ? table : undefined;
    const found = tableFor(project, name, table) ?? chief;
    const taken = name === this.texts.layer?.name || (found && found.source === this.layerTable?.source);
    return taken ? undefined : (found?.source ?? last);
  }

  sourceMenu(): HTMLElement {
    const { project, source } = this;
    const choices: Choice[] = [...project.sourceChoices(), ['', 'The layers']];
    return select(choices, source ? project.sourceId(source) : '', (id) => this.change({ source: id }));
  }

  boundaryChoices(): Choice[] {
    const { boundary } = this;
    const all = this.project.choices('boundary');
    return !boundary || all.some(([name]) => name === boundary)
      ? all
      : [...all, [boundary, 'The area it had']];
  }

  seedInput(): HTMLElement {
    const seed = numberInput(this.settings.seed ?? 0, {
      onchange: () => this.change({ seed: Math.round(seed.valueAsNumber) || 0 }),
    });
    return seed;
  }

  /** Nothing, if a table is built on. */
  layerBoxes(): HTMLElement | false {
    const boxes = this.allLayers.map((name) => {
      const disabled = name === this.texts.layer?.name;
      const box = h('input', { type: 'checkbox', checked: this.layers.includes(name), disabled });
      box.onchange = () =>
        this.change({
          layers: box.checked ? [...this.layers, name] : this.layers.filter((each) => each !== name),
        });
      return h('label', {}, box, name);
    });
    return (
      !this.source &&
      boxes.length > 0 &&
      h('div', { className: 'row', role: 'group', ariaLabel: 'Layers' }, ...boxes)
    );
  }

  /** Differs when the controls must be drawn again. */
  get outline(): string {
    return JSON.stringify([
      this.source,
      this.allLayers,
      this.layers,
      this.project.sourceChoices(),
      this.boundaryChoices(),
    ]);
  }
}
