// The open project, addresses within the page, and what the browser remembers.
import { button, dialog, h } from './dom';
import type { Builtin, Part, PartKind, Source } from './rows';
import { rows } from './transport';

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

/** Fires `change` when its parts, or the drafts of them, have changed. */
export class Project extends EventTarget {
  parts: Part[] = [];
  sources: Source[] = [];

  constructor(
    readonly name: string,
    private readonly database: string,
    readonly builtins: Builtin[],
  ) {
    super();
  }

  call<Row>(name: string, args: object = {}, signal?: AbortSignal): Promise<Row[]> {
    return rows<Row>(name, { project: this.name, ...args }, { signal });
  }

  async reload(): Promise<void> {
    [this.parts, this.sources] = await Promise.all([
      this.call<Part>('pg3d_parts'),
      this.call<Source>('pg3d_sources'),
    ]);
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

  source(id: string): Source | undefined {
    return this.sources.find((source) => this.sourceId(source) === id);
  }

  /** The likeliest to hold buildings comes first. */
  vectorSources(): Source[] {
    const score = (source: Source) =>
      4 * Number(/build|footprint/i.test(source.name)) + Number(/polygon|geometry/i.test(source.type));
    return this.sources.filter((source) => source.type !== 'Raster').sort((a, b) => score(b) - score(a));
  }

  sourceChoices(): [string, string][] {
    return this.vectorSources().map((source) => [this.sourceId(source), this.sourceLabel(source)]);
  }

  open(place: Place): void {
    go(address(this.name, place));
  }

  async reloadAndOpen(place: Place): Promise<void> {
    await this.reload();
    this.open(place);
  }

  dropButton(noun: string, name: string, drop: () => Promise<unknown>): HTMLElement {
    const body = [h('p', {}, `This removes “${name}” from the database, for everyone.`)];
    return button('Delete', async () => {
      if (await dialog({ title: `Delete this ${noun}?`, body, confirm: 'Delete', submit: drop }))
        await this.reloadAndOpen({ kind: 'home', name: '' });
    });
  }

  private key(topic: string, { kind, name }: Place): string {
    return JSON.stringify([this.database, this.name, topic, kind, name]);
  }

  recall(topic: string, place: Place): unknown {
    return JSON.parse(localStorage.getItem(this.key(topic, place)) ?? 'null');
  }

  remember(topic: string, place: Place, value: object | null): void {
    if (value) localStorage.setItem(this.key(topic, place), JSON.stringify(value));
    else localStorage.removeItem(this.key(topic, place));
  }
}
