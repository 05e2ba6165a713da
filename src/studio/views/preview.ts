// The live preview beside the editor: its controls, and running it.
import type { Object3D } from 'three';
import { plainly } from '../advice';
import { act, button, count, explain, field, fill, h, select, type Choice } from '../dom';
import type { Project } from '../project';
import { builtRows, type Cause, type Picked, type Preview, type Recipe } from '../rows';
import type { Setup } from '../setup';
import { files, isAbort, isWarning, json, Latest, type Files, type Message } from '../transport';
import { readGlb } from '../viewer/glb';
import { showPicked, type Jump } from '../viewer/inspector';
import { causeItems } from '../viewer/problems';
import { Backdrop } from '../viewer/relief';
import { Viewer, type Hit } from '../viewer/viewer';
import { chooseSample, sampleArea, sampleOf } from './sample';
import { firstRule } from './starting';

/** Unsaved text, in the place of the rule set or else of a layer. */
export interface Draft extends Recipe {
  draft?: string;
  draft_layer?: string;
}

/** What went wrong in a preview, and the lines that list it. */
export interface Trouble {
  causes: Cause[];
  error?: string;
  items: HTMLElement[];
}

interface Made {
  args: Draft;
  contents: Files;
  preview: Preview;
  warnings: string[];
}

interface Request {
  question: string;
  began: number;
  signal: AbortSignal;
  made: Promise<Made>;
}

function item(badge: string, kind: string, text: string): HTMLElement {
  return h('li', {}, h('span', `badge ${kind}`, badge), text);
}

export class PreviewPane {
  readonly element: HTMLElement;
  private readonly viewer: Viewer;
  private readonly bar = h('div', 'bar');
  private readonly backdrop: Backdrop;
  private readonly running: Latest;
  private readonly picking: Latest;
  private readonly areas = new Map<string, string>();
  /** Choosing a CRS reads the whole source, so it is done once for each. */
  private readonly srids = new Map<string, number>();
  private drawn = '';
  private ahead?: Request;
  private shown?: Draft;
  private last?: Draft;
  private iteration?: number;
  /** The draft whose iterations the slider counts. */
  private counted = '';

  constructor(
    private readonly project: Project,
    private readonly setup: Setup,
    private readonly ofLayer: boolean,
    closed: AbortSignal,
    private readonly jump: Jump,
  ) {
    this.viewer = new Viewer(closed);
    this.viewer.onPick = (hit) => this.pick(hit);
    this.backdrop = new Backdrop(project, this.viewer);
    this.running = new Latest(closed);
    this.picking = new Latest(closed);
    this.element = h('div', 'preview', this.bar, this.viewer.element);
  }

  private get sample() {
    return sampleOf(this.project, this.setup.table, this.setup.settings);
  }

  private drawBar(rules: string): void {
    const { project, setup, sample } = this;
    const area = setup.boundary ? `:${setup.boundary}` : setup.settings.whole ? 'all' : '';
    if (this.drawn === (this.drawn = JSON.stringify([setup.outline, sample, area, project.choices('rules')])))
      return;
    const areas: Choice[] = [
      ['', `Up to ${count(sample.rows, 'row')}`],
      ['all', 'Everything'],
      ...setup.boundaryChoices().map(([name, label]): Choice => [`:${name}`, label]),
    ];
    const chooseArea = (chosen: string) =>
      setup.change({ whole: chosen === 'all', boundary: chosen.startsWith(':') ? chosen.slice(1) : '' });
    const pick = async () => {
      const chosen = setup.table && (await chooseSample(setup.table, sample));
      if (chosen) setup.change({ sample: chosen, boundary: '', whole: false });
    };
    const ruleSets = select(project.choices('rules'), rules, (name) =>
      setup.change({ rules: name, layers: undefined }),
    );
    fill(
      this.bar,
      this.ofLayer ? field('With', ruleSets) : field('On', setup.sourceMenu()),
      field('Area', select(areas, area, chooseArea)),
      button('Pick…', pick, '', 'Choose the sample on a plan'),
      field('Seed', setup.seedInput()),
      setup.layerBoxes(),
    );
  }

  private async findArea(signal: AbortSignal): Promise<string> {
    const { sample, setup } = this;
    if (!setup.table) throw new Error('There is no table to preview on. Import one, or add a custom source.');
    const area = await sampleArea(setup.table, sample, signal);
    this.areas.set(JSON.stringify(sample), area);
    return area;
  }

  private async make(draft: Draft, iteration: number | undefined, signal: AbortSignal): Promise<Made> {
    const warnings: string[] = [];
    const notice = (said: Message) => isWarning(said) && warnings.push(plainly(said.message));
    const { source } = this.sample;
    // It mostly awaits nothing, so that it asks before the check does, and gets the backend that made the last.
    const boundary =
      draft.boundary ??
      (this.setup.settings.whole
        ? undefined
        : (this.areas.get(JSON.stringify(this.sample)) ?? (await this.findArea(signal))));
    const args = { ...draft, boundary, max_iterations: iteration, srid: this.srids.get(source) };
    const contents = await files('pg3d_preview', { project: this.project.name, ...args }, { signal, notice });
    const preview = await json<Preview>(contents.get('preview.json'));
    if (!preview) throw new Error('pg3d_preview returned nothing');
    if (preview.generation.features) this.srids.set(source, preview.generation.srid);
    return { args, contents, preview, warnings };
  }

  private request(draft: Draft): Request {
    const question = JSON.stringify([draft, this.sample, this.setup.settings.whole, this.iteration]);
    if (this.ahead?.question === question) return this.ahead;
    const signal = this.running.next();
    this.viewer.element.ariaBusy = 'true';
    return { question, began: performance.now(), signal, made: this.make(draft, this.iteration, signal) };
  }

  /** Starts what `run` is likely to be asked for. */
  prefetch(draft: Draft): void {
    this.ahead = undefined;
    if (this.last) this.ahead = this.request(draft);
    this.ahead?.made.catch(() => undefined);
  }

  /** Keeps the last good city in view while the text has errors. */
  pause(): void {
    this.running.next();
    this.viewer.element.ariaBusy = 'false';
    this.viewer.tell('The preview waits for the errors to be mended', true);
  }

  /** Returns nothing if a later run has taken its place. */
  async run(draft: Draft): Promise<Trouble | undefined> {
    const { viewer } = this;
    const request = this.request(draft);
    [this.ahead, this.last] = [undefined, draft];
    this.drawBar(draft.rules);
    if (!this.shown) viewer.tell('Building the preview…');
    try {
      const made = await request.made;
      const { causes, problems, failed, generation } = made.preview;
      const broken = failed * 2 > builtRows(generation);
      const { shown } = this;
      if (broken && shown && shown.boundary === made.args.boundary && shown.source === draft.source) {
        const anyway = button('Show it anyway', () => this.show(made, request), 'link');
        viewer.tell(`${count(failed, 'row')} failed, so this is the last good city. `, true, anyway);
      } else await this.show(made, request);
      const rowsOf = (cause: string, skip: number) =>
        problems.filter((each) => each.cause === cause).slice(skip);
      const items = [
        ...made.warnings.map((warning) => item('warning', 'warning', warning)),
        ...(await this.idleLayer(made)),
        ...causeItems(causes, {
          rowsOf,
          jump: this.jump,
          find: ({ extent }) => extent && viewer.flyTo(extent),
        }),
      ];
      request.signal.throwIfAborted();
      return { causes, items };
    } catch (error) {
      if (isAbort(error) || request.signal.aborted) return undefined;
      viewer.tell(`The preview failed${this.shown ? ', so this is the last good city' : ''}`, true);
      return { causes: [], error: explain(error), items: [item('error', 'error', explain(error))] };
    } finally {
      if (!request.signal.aborted) viewer.element.ariaBusy = 'false';
    }
  }

  private async idleLayer({ args, preview }: Made): Promise<HTMLElement[]> {
    const { iterations, polygons, problems } = preview.generation;
    if (args.source || iterations !== 1 || !polygons || problems || args.max_iterations) return [];
    const { rules } = args;
    const first = args.draft && !args.draft_layer ? null : await firstRule(this.project, rules);
    return [
      item(
        'warning',
        'warning',
        `No rule of ${rules} takes the layers’ shapes${first ? `; it starts at ${first}` : ''}.`,
      ),
    ];
  }

  private async show({ args, contents, preview }: Made, { began, signal }: Request): Promise<void> {
    const { viewer } = this;
    const { generation, failed } = preview;
    const layers = new Map<string, Object3D>();
    for (const [i, layer] of preview.layers.entries()) {
      const glb = contents.get(`${i + 1}.glb`);
      if (glb) layers.set(layer, await readGlb(glb));
    }
    signal.throwIfAborted();
    this.shown = args;
    this.picking.next();
    showPicked(viewer, undefined, this.jump);
    viewer.show(preview, layers, generation.srid);
    const rows = `${count(builtRows(generation), 'row')}${failed ? `, of which ${count(failed)} failed` : ''}`;
    const made = generation.polygons ? count(generation.polygons, 'polygon') : 'nothing to show';
    viewer.tell(`${rows} · ${made} · ${count(performance.now() - began)} ms`, failed > 0);
    act(() => this.backdrop.show(preview, generation, signal));
    act(() => this.countIterations(preview, signal));
  }

  /** A preview that stops early does not tell how far it could go. */
  private async countIterations(preview: Preview, signal: AbortSignal): Promise<void> {
    const { last, iteration } = this;
    const question = JSON.stringify([last, this.shown?.boundary]);
    if (!last || question === this.counted) return;
    const whole = iteration === undefined ? preview : (await this.make(last, undefined, signal)).preview;
    const total = whole.generation.iterations ?? 0;
    this.counted = question;
    this.iteration = iteration && iteration < total ? iteration : undefined;
    const step = (chosen: number | undefined) => {
      this.iteration = chosen;
      return this.last && this.run(this.last);
    };
    this.viewer.setIterations(total, step, this.iteration);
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
  const args = {
    project: project.name,
    ...draft,
    pick: hit.at,
    pick_layer: hit.layer,
    pick_model: hit.model,
  };
  return json<Picked>((await files('pg3d_preview', args, { signal })).get('pick.json'));
}
