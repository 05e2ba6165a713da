// The live preview beside the editor: what it runs on, and running it.
import type { Object3D } from 'three';
import {
  act,
  button,
  count,
  dialog,
  explain,
  field,
  fill,
  h,
  numberInput,
  select,
  type Choice,
} from '../dom';
import { describe, Plan } from '../plan';
import type { Project } from '../project';
import {
  isDraftName,
  PROBLEMS_LISTED,
  type Picked,
  type Point,
  type Preview,
  type Recipe,
  type Shape,
  type Source,
} from '../rows';
import { files, isAbort, json, Latest, row, type Message } from '../transport';
import { problemList, showPicked, type Jump } from '../viewer/inspector';
import { Backdrop } from '../viewer/relief';
import { readGlb, Viewer, type Hit } from '../viewer/viewer';

/** The browser remembers these for each rule set or layer. */
export interface PreviewSettings {
  /** A source's id, or '' for the layers. Until the user chooses, it is guessed. */
  source?: string;
  /** A boundary's name, or '' for the sample. */
  boundary: string;
  sample: { source: string; near: string | null; rows: number };
  seed: number;
}

/** Unsaved text, in the place of the rule set or else of a layer. */
export interface Draft extends Recipe {
  draft?: string;
  draft_layer?: string;
}

function sampleArea(source: Source, near: string | null, rows: number, signal?: AbortSignal) {
  return row<{ area: string | null }>(
    'pg3d_sample_area',
    { source: source.source, geom: source.geom, rows, near },
    { signal },
  );
}

function outlineOf(area: string | null): Shape[] {
  const corners = [...(area ?? '').matchAll(/([-\d.e+]+) ([-\d.e+]+)/g)].map(([, x, y]): Point => [
    Number(x),
    Number(y),
  ]);
  return [{ type: 'Polygon', coordinates: [corners] }];
}

/** The preview's own tables are gone by now, so their names would only puzzle. */
function withoutDraftNames(text: string): string {
  return text.replace(/"?pg3d_preview_\d+"?/g, 'this text');
}

export class PreviewPane {
  readonly viewer: Viewer;
  readonly bar = h('div', 'bar');
  readonly element: HTMLElement;
  /** What went wrong in the last preview, for the list under the editor. */
  onMessages?: (items: HTMLElement[]) => void;

  private readonly backdrop: Backdrop;
  private readonly running: Latest;
  private readonly picking: Latest;
  private readonly areas = new Map<string, string | null>();
  /** Choosing a CRS reads the whole source, so it is done once for each. */
  private readonly srids = new Map<string | undefined, number>();
  private shown?: Draft;
  private last?: Draft;
  private iteration?: number;
  private iterations = 0;
  private loaded?: Source;

  constructor(
    private readonly project: Project,
    private readonly settings: PreviewSettings,
    private readonly closed: AbortSignal,
    private readonly jump: Jump,
    private readonly changed: () => void,
    private readonly ruleChooser?: HTMLElement,
  ) {
    this.viewer = new Viewer(closed);
    this.viewer.onPick = (hit) => this.pick(hit);
    this.backdrop = new Backdrop(project, this.viewer);
    this.running = new Latest(closed);
    this.picking = new Latest(closed);
    this.element = h('div', 'preview', this.bar, this.viewer.element);
    this.drawBar();
  }

  /** The table whose rows start at the first rule, if any. */
  get source(): Source | undefined {
    if (this.ruleChooser || this.settings.source === '') return undefined;
    const guess = this.loaded ? undefined : this.project.vectorSources()[0];
    return this.project.source(this.settings.source ?? '') ?? guess;
  }

  /** The table whose rows the sample counts. */
  get sampled(): Source | undefined {
    return this.source ?? this.loaded ?? this.project.vectorSources()[0];
  }

  /** Takes the table that the rules load themselves, if any. Returns whether that is news. */
  follow(loaded: Source | undefined): boolean {
    if (loaded?.source === this.loaded?.source) return false;
    this.loaded = loaded;
    this.drawBar();
    return true;
  }

  /** What to generate from, for the whole city too. */
  get recipe(): Omit<Recipe, 'rules'> {
    const { source, settings, project } = this;
    const several = source && project.sourceId(source) !== source.source;
    const boundary = project.partsOf('boundary').find(({ name }) => name === settings.boundary)?.name;
    return { source: source?.source, geom: several ? source.geom : undefined, boundary, seed: settings.seed };
  }

  private drawBar(): void {
    const { project, settings, source } = this;
    const change = (changes: Partial<PreviewSettings>) => {
      Object.assign(settings, changes);
      this.drawBar();
      this.changed();
    };
    const sources = select(
      [...project.sourceChoices(), ['', 'The layers']],
      source ? project.sourceId(source) : '',
      (id) => change({ source: id }),
    );
    const boundaries = project.partsOf('boundary').map(({ name }): Choice => [name, name]);
    const areas = select(
      [['', count(settings.sample.rows, 'row')], ...boundaries],
      settings.boundary,
      (boundary) => change({ boundary }),
    );
    const seed = numberInput(settings.seed, {
      onchange: () => change({ seed: Math.round(seed.valueAsNumber) || 0 }),
    });
    const pickArea = async () => {
      const sample = await this.chooseSample();
      if (sample) change({ sample, boundary: '' });
    };
    const pick = button('Pick…', pickArea, '', 'Choose the sample on a plan');
    fill(this.bar, this.ruleChooser ?? field('On', sources), field('Area', areas), pick, field('Seed', seed));
  }

  private async chooseSample(): Promise<PreviewSettings['sample'] | undefined> {
    const source = this.sampled;
    if (!source) throw new Error('There is no source to preview on.');
    const open = new AbortController();
    const plan = new Plan(source, await describe(source, this.closed), open.signal);
    const sample = {
      ...this.settings.sample,
      source: this.project.sourceId(source),
      near: this.near(source),
    };
    const outlining = new Latest(open.signal);
    const outline = async () => {
      plan.overlay = outlineOf((await sampleArea(source, sample.near, sample.rows, outlining.next())).area);
      plan.draw();
    };
    const rows = numberInput(sample.rows, { min: '1', max: '5000' });
    rows.onchange = () => {
      if (rows.checkValidity()) sample.rows = rows.valueAsNumber;
      act(outline);
    };
    plan.onClick = ([x, y]) => {
      sample.near = `SRID=${plan.facts.srid};POINT(${x} ${y})`;
      act(outline);
    };
    act(outline);
    const body = [plan.element, field('Rows', rows, 'Click on the plan to move the sample.')];
    const chosen = await dialog({
      title: 'Where to preview',
      body,
      confirm: 'Preview here',
      className: 'wide',
    });
    open.abort();
    return chosen ? sample : undefined;
  }

  /** A spot picked on one source may be far from another's rows. */
  private near(source: Source): string | null {
    return this.settings.sample.source === this.project.sourceId(source) ? this.settings.sample.near : null;
  }

  private async area(signal: AbortSignal): Promise<string> {
    const source = this.sampled;
    if (!source) throw new Error('There is no source to preview on. Import a table, or add a custom source.');
    const [near, { rows }] = [this.near(source), this.settings.sample];
    const key = JSON.stringify([source, near, rows]);
    const area = this.areas.get(key) ?? (await sampleArea(source, near, rows, signal)).area;
    if (!area) throw new Error(`${source.source} has no geometry to preview on.`);
    this.areas.set(key, area);
    return area;
  }

  /** Keeps the last good city in view while the text has errors. */
  pause(): void {
    this.running.next();
    this.viewer.element.ariaBusy = 'false';
    fill(this.viewer.status, 'The preview waits for the errors to be mended');
  }

  async run(draft: Draft): Promise<void> {
    const { viewer } = this;
    const [signal, began] = [this.running.next(), performance.now()];
    const warnings: HTMLElement[] = [];
    const notice = ({ message, code }: Message) => {
      if (code?.startsWith('01') && code !== PROBLEMS_LISTED)
        warnings.push(h('li', {}, h('span', 'badge warning', 'warning'), withoutDraftNames(message)));
    };
    this.last = draft;
    viewer.element.ariaBusy = 'true';
    if (!this.shown) fill(viewer.status, 'Building the preview…');
    try {
      const { recipe, iteration } = this;
      const table = this.sampled && this.project.sourceId(this.sampled);
      const args = {
        ...draft,
        ...recipe,
        boundary: recipe.boundary ?? (await this.area(signal)),
        max_iterations: iteration,
        srid: this.srids.get(table),
      };
      const made = await files('pg3d_preview', { project: this.project.name, ...args }, { signal, notice });
      const preview = await json<Preview>(made.get('preview.json'));
      if (!preview) return;
      const layers = new Map<string, Object3D>();
      for (const [i, layer] of preview.layers.entries()) {
        const glb = made.get(`${i + 1}.glb`);
        if (glb) layers.set(layer, await readGlb(glb));
      }
      signal.throwIfAborted();
      this.shown = args;
      if (preview.generation.features) this.srids.set(table, preview.generation.srid);
      this.show(preview, layers, performance.now() - began);
      this.onMessages?.([
        ...warnings,
        ...problemList(viewer, preview.problems, preview.generation.problems ?? 0, this.jump),
      ]);
      await this.backdrop.show(preview, preview.generation.srid, signal);
    } catch (error) {
      if (isAbort(error)) return;
      fill(viewer.status, 'The preview failed; the reason is under the text');
      this.onMessages?.([
        h('li', {}, h('span', 'badge error', 'preview'), withoutDraftNames(explain(error))),
      ]);
    }
    viewer.element.ariaBusy = 'false';
  }

  private show(preview: Preview, layers: Map<string, Object3D>, milliseconds: number): void {
    const { features, polygons, iterations } = preview.generation;
    this.picking.next();
    showPicked(this.viewer, undefined, this.jump);
    this.viewer.show(preview, layers);
    const made = `${count(features, 'row')} · ${count(polygons, 'polygon')} · ${count(milliseconds)} ms`;
    fill(this.viewer.status, polygons ? made : `${made} · nothing to show`);
    if (this.iteration !== undefined || iterations === this.iterations) return;
    this.iterations = iterations ?? 0;
    this.viewer.setIterations(this.iterations, (iteration) => {
      this.iteration = iteration;
      return this.last && this.run(this.last);
    });
  }

  /** The preview is gone from the database, so it is made again, with its derivation tree. */
  private async pick(hit: Hit | undefined): Promise<void> {
    const signal = this.picking.next();
    const picked = hit && this.shown && (await pickAgain(this.project, this.shown, hit, signal));
    showPicked(this.viewer, picked, this.jump);
  }
}

export async function pickAgain(
  project: Project,
  draft: Draft,
  hit: Hit,
  signal: AbortSignal,
): Promise<Picked | undefined> {
  const layer = isDraftName(hit.layer) ? undefined : hit.layer;
  const args = { project: project.name, ...draft, pick: hit.at, pick_layer: layer, pick_model: hit.model };
  return json<Picked>((await files('pg3d_preview', args, { signal })).get('pick.json'));
}
