// The open project, and addresses within the page.
import type { Choice } from './dom';
import { Memory } from './memory';
import type { Builtin, Generation, Part, PartKind, RuleText, Source } from './rows';
import { row, rows } from './transport';

export type ViewKind = PartKind | 'source' | 'terrain' | 'home';

export interface Place {
  kind: ViewKind;
  name: string;
  line?: number;
}

/** `closed` aborts when the user leaves the view. */
export type View = (
  project: Project,
  place: Place,
  closed: AbortSignal,
) => Promise<HTMLElement> | HTMLElement;

export function address(project: string, { kind, name, line }: Place): string {
  const words = kind === 'home' ? [project] : [project, kind, name, ...(line ? [`${line}`] : [])];
  return `#${words.map(encodeURIComponent).join('/')}`;
}

/** Goes there, or opens the view afresh if it is there already. */
export function go(hash: string): void {
  if (new URL(hash, location.href).href === location.href) dispatchEvent(new Event('hashchange'));
  else location.hash = hash;
}

export interface Session {
  database: string;
  /** By name, what tells each from an earlier one of that name. */
  projects: Record<string, string>;
}

const HOME: Place = { kind: 'home', name: '' };

/** Fires `change` when its parts, or the drafts of them, have changed. */
export class Project extends EventTarget {
  parts: Part[] = [];
  sources: Source[] = [];
  readonly id: string;
  readonly memory: Memory;
  private readonly reloads = { asked: 0, answered: 0 };

  constructor(
    readonly name: string,
    session: Session,
    readonly builtins: Builtin[],
  ) {
    super();
    this.id = session.projects[name] ?? '';
    this.memory = new Memory(session.database, name, this.id);
  }

  /** The rule set that was last open. */
  get lastRules(): string {
    return (this.memory.recall('last', HOME) as string | null) ?? '';
  }

  set lastRules(name: string) {
    this.memory.remember('last', HOME, name);
  }

  call<Row>(name: string, args: object = {}, signal?: AbortSignal): Promise<Row[]> {
    return rows<Row>(name, { project: this.name, ...args }, { signal });
  }

  /** Of reloads that overlap, the later one's answer stands. */
  async reload(): Promise<void> {
    const turn = ++this.reloads.asked;
    const answer = await Promise.all([this.call<Part>('pg3d_parts'), this.call<Source>('pg3d_sources')]);
    if (turn < this.reloads.answered) return;
    this.reloads.answered = turn;
    [this.parts, this.sources] = answer;
    this.changed();
  }

  changed(): void {
    this.dispatchEvent(new Event('change'));
  }

  partsOf(kind: PartKind): Part[] {
    return this.parts
      .filter((part) => part.kind === kind)
      .sort((a, b) => Number(a.library) - Number(b.library));
  }

  part({ kind, name }: Place): Part | undefined {
    return this.parts.find((part) => part.kind === kind && part.name === name);
  }

  choices(kind: PartKind): Choice[] {
    return this.partsOf(kind).map(({ name }) => [name, name]);
  }

  text({ kind, name }: Place, signal?: AbortSignal): Promise<RuleText> {
    return row('pg3d_get_rules', { project: this.name, name, layer: kind === 'layer' }, { signal });
  }

  /** The generation that rules made, and that this is or comes from. */
  madeOf(generation: NonNullable<Part['details']>): Pick<Generation, 'arguments' | 'srid'> {
    const { painted, generations } = generation.arguments;
    const base = this.part({
      kind: 'generation',
      name: painted?.generation ?? generations?.[0] ?? '',
    })?.details;
    return base ? this.madeOf(base) : generation;
  }

  /** With a table of several geometry columns, each is a source. */
  sourceId(source: Source): string {
    const several = this.sources.filter((other) => other.source === source.source).length > 1;
    return several ? `${source.source} (${source.geom})` : source.source;
  }

  sourceLabel(source: Source): string {
    const short = ['public', this.name].includes(source.schema)
      ? source.name
      : `${source.schema}.${source.name}`;
    return short + this.sourceId(source).slice(source.source.length);
  }

  /** As rules or a generation name it: in full, or by a name in the usual schema or the project's. */
  table(name?: string | null, geom?: string): Source | undefined {
    const all = this.sources.filter((source) => source.geom === (geom ?? source.geom));
    const named = all.filter((source) => source.name === name || source.name === name?.toLowerCase());
    return (
      all.find(({ source }) => source === name) ?? named.find(({ schema }) => schema === 'public') ?? named[0]
    );
  }

  source(id?: string): Source | undefined {
    return this.sources.find((source) => this.sourceId(source) === id);
  }

  /** The likeliest to hold buildings comes first. */
  vectorSources(): Source[] {
    const score = (source: Source) =>
      4 * Number(/build|footprint/i.test(source.name)) +
      ['Geometry', 'Polygon'].findIndex((type) => source.type.includes(type)) -
      2 * Number(/roads|streets/i.test(source.name));
    return this.sources.filter((source) => source.type !== 'Raster').sort((a, b) => score(b) - score(a));
  }

  private labelled(sources: Source[]): Choice[] {
    return sources.map((source) => [this.sourceId(source), this.sourceLabel(source)]);
  }

  sourceChoices(): Choice[] {
    return this.labelled(this.vectorSources());
  }

  rasterChoices(): Choice[] {
    return this.labelled(this.sources.filter(({ type }) => type === 'Raster'));
  }

  open(place: Place): void {
    go(address(this.name, place));
  }

  async reloadAndOpen(place: Place): Promise<void> {
    await this.reload();
    this.open(place);
  }

  async openCustomSource(name: string): Promise<void> {
    await this.reload();
    const made = this.sources.find((source) => source.custom && source.name === name);
    if (made) this.open({ kind: made.type === 'Raster' ? 'terrain' : 'source', name: this.sourceId(made) });
  }
}
