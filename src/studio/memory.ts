// What the browser remembers of a project: settings, and unsaved text. A tab's own text is in its session, so no
// other tab can overwrite it. A copy in local storage outlives the tab, and is offered to the others.
import type { Place, ViewKind } from './project';

export interface Unsaved {
  text: string;
  /** The version that it was begun from. */
  basedOn: string | null;
}

export interface Draft extends Unsaved {
  written?: number;
  /** The key of its copy. */
  copy: string;
}

type Topic = 'settings' | 'backdrop' | 'draft' | 'last';
type Key = [
  database: string,
  project: string,
  topic: Topic,
  kind: ViewKind,
  name: string,
  id?: string,
  ...unknown[],
];

function parse(text: string | null): unknown {
  try {
    return JSON.parse(text ?? 'null');
  } catch {
    return null; // another program may have had this port
  }
}

export class Memory {
  /** `id` tells the project from an earlier one of its name. */
  constructor(
    private readonly database: string,
    private readonly project: string,
    private readonly id: string,
  ) {}

  private key(topic: Topic, { kind, name }: Place, ...more: unknown[]): string {
    return JSON.stringify([this.database, this.project, topic, kind, name, this.id, ...more] satisfies Key);
  }

  private entries(storage: Storage, place?: Place): { key: string; topic: Topic; place: Place }[] {
    return Object.keys(storage).flatMap((key) => {
      const parts = parse(key);
      if (!Array.isArray(parts)) return [];
      const [database, project, topic, kind, name, id = this.id] = parts as Key;
      const own = database === this.database && project === this.project && id === this.id;
      return own && (!place || (place.kind === kind && place.name === name))
        ? [{ key, topic, place: { kind, name } }]
        : [];
    });
  }

  recall(topic: Topic, place: Place): unknown {
    return parse(localStorage.getItem(this.key(topic, place)));
  }

  remember(topic: Topic, place: Place, value: unknown): void {
    localStorage.setItem(this.key(topic, place), JSON.stringify(value));
  }

  draft(place: Place): Draft | null {
    return parse(sessionStorage.getItem(this.key('draft', place))) as Draft | null;
  }

  /** Each version's copy has a key of its own, since a duplicated tab starts with the same session. */
  keepDraft(place: Place, unsaved: Unsaved | null): void {
    const earlier = this.draft(place);
    if (earlier) this.discard(earlier);
    sessionStorage.removeItem(this.key('draft', place));
    if (!unsaved) return;
    const copy = this.key('draft', place, crypto.randomUUID());
    const draft = JSON.stringify({ ...unsaved, written: Date.now(), copy } satisfies Draft);
    sessionStorage.setItem(this.key('draft', place), draft);
    localStorage.setItem(copy, draft);
  }

  /** Those of other tabs, open or closed, the newest first. */
  otherDrafts(place: Place): Draft[] {
    const own = this.draft(place)?.copy;
    return this.entries(localStorage, place)
      .filter(({ key, topic }) => topic === 'draft' && key !== own)
      .map(({ key }) => ({ ...(parse(localStorage.getItem(key)) as Draft), copy: key }))
      .sort((a, b) => (b.written ?? 0) - (a.written ?? 0));
  }

  discard({ copy }: Draft): void {
    localStorage.removeItem(copy);
  }

  /** The names of a kind that have unsaved text in any tab. */
  drafted(kind: ViewKind): Set<string> {
    const all = [...this.entries(sessionStorage), ...this.entries(localStorage)];
    return new Set(
      all.flatMap(({ topic, place }) => (topic === 'draft' && place.kind === kind ? [place.name] : [])),
    );
  }

  rename(place: Place, name: string): void {
    const [renamed, own] = [{ kind: place.kind, name }, this.draft(place)];
    this.keepDraft(place, null);
    if (own) this.keepDraft(renamed, own);
    for (const { key, topic } of this.entries(localStorage, place)) {
      const moved = this.key(topic, renamed, ...(topic === 'draft' ? [crypto.randomUUID()] : []));
      localStorage.setItem(moved, localStorage.getItem(key) ?? '');
      localStorage.removeItem(key);
    }
  }

  /** All about one part, or about the project. */
  forget(place?: Place): void {
    for (const storage of [sessionStorage, localStorage])
      for (const { key } of this.entries(storage, place)) storage.removeItem(key);
  }
}
