// Editing a rule set or a layer, with the preview beside it.
import {
  act,
  button,
  debounced,
  dialog,
  field,
  fill,
  h,
  heading,
  nameInput,
  select,
  toast,
  type Choice,
} from '../dom';
import { AttributePanel, type Choices } from '../editor/attributes';
import { Editor } from '../editor/editor';
import { ruleLanguage } from '../editor/language';
import { lastParams, loadedTable, rulesFor, tableFor } from '../guess';
import { describe } from '../plan';
import type { Place, Project, View } from '../project';
import {
  isDraftName,
  type Attribute,
  type Finding,
  type Load,
  type Params,
  type RuleText,
  type Source,
} from '../rows';
import { connection, DatabaseError, Latest, row } from '../transport';
import { generate } from './generate';
import { PreviewPane, type PreviewSettings } from './preview';

const PAUSE_MS = 60;
const SAVED_MEANWHILE = '55000';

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

interface Unsaved {
  text: string;
  basedOn: string | null;
}

/** What the compiler found in the text. The attributes are those of `source`: for a layer, of its rule set. */
interface Outline {
  text: string;
  source: string;
  attributes: Attribute[];
  loads: Load[];
}

interface Settings extends PreviewSettings {
  choices: Choices;
  /** The rule set that a layer is previewed with. */
  rules?: string;
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export async function createRules(project: Project, kind: 'rules' | 'layer', from = ''): Promise<void> {
  const layer = kind === 'layer';
  const name = nameInput(from && `my_${from}`);
  const library = project.partsOf('rules').map((part): Choice => [part.name, `A copy of ${part.name}`]);
  const basis = select(layer ? project.sourceChoices() : [['', 'A simple building'], ...library], from);
  const text = async () => {
    if (layer)
      return `loadSource(${quoted(project.source(basis.value)?.source ?? '')})\n{ true %row : Lot }\n`;
    return basis.value
      ? (await row<RuleText>('pg3d_get_rules', { project: project.name, name: basis.value })).source
      : STARTER;
  };
  const made = await dialog({
    title: layer ? 'New layer' : 'New rule set',
    body: [field('Name', name), field(layer ? 'Source' : 'Start from', basis)],
    confirm: 'Create',
    submit: async () =>
      project.call('pg3d_save_rules', { name: name.value, source: await text(), based_on: null, layer }),
  });
  if (made) await project.reloadAndOpen({ kind, name: name.value });
}

/** Previews a table with the library's rules. */
export async function showIn3d(project: Project, source: Source): Promise<void> {
  const place: Place = { kind: 'rules', name: rulesFor(await describe(source)) };
  const settings = project.recall('settings', place) as object | null;
  project.remember('settings', place, { ...settings, source: project.sourceId(source), boundary: '' });
  project.open(place);
}

/** Opens a rule set at a line or, without one, the layer, which may stand in `rules`. */
export function placeOfRule(
  project: Project,
  ruleSet: string | null,
  line: number,
  layer: string,
  rules: string,
): Place {
  const own = !ruleSet && project.partsOf('layer').some(({ name }) => name === layer);
  return own ? { kind: 'layer', name: layer, line } : { kind: 'rules', name: ruleSet ?? rules, line };
}

class RulesView {
  readonly element: HTMLElement;
  private readonly layer: boolean;
  private readonly settings: Settings;
  private readonly editor: Editor;
  private readonly attributes: AttributePanel;
  private readonly preview: PreviewPane;
  private readonly checking: Latest;
  private readonly findings = h('ul', { ariaLabel: 'Messages' });
  private readonly problems = h('ul', { ariaLabel: 'Problems' });
  private readonly saveButton = button('Save', () => this.save(), '', 'Ctrl+S');
  private readonly revertButton = button('Revert', () => this.revert(), '', 'Back to the saved text');
  private readonly soon = debounced(PAUSE_MS, () => this.update());
  private basedOn: string | null;
  private columns: string[] = [];
  private described?: string;
  private outlined?: Outline;

  constructor(
    private readonly project: Project,
    private readonly place: Place,
    private saved: RuleText,
    private readonly closed: AbortSignal,
  ) {
    const unsaved = saved.library ? null : (project.recall('draft', place) as Unsaved | null);
    const sample = { source: '', near: null, rows: 50 };
    this.layer = place.kind === 'layer';
    this.basedOn = unsaved ? unsaved.basedOn : saved.modified;
    this.settings = {
      boundary: '',
      sample,
      seed: 0,
      choices: {},
      ...(project.recall('settings', place) as object | null),
    };
    this.checking = new Latest(closed);
    const settingsChanged = () => {
      project.remember('settings', place, this.settings);
      this.soon();
    };
    this.attributes = new AttributePanel(
      project,
      this.settings.choices,
      (name, written) => this.guess(name, written),
      settingsChanged,
    );
    const language = ruleLanguage(project, () => ({
      attributes: this.attributes.names,
      columns: this.columns,
    }));
    this.editor = new Editor(unsaved?.text ?? saved.source, language, saved.library, () => {
      this.keepDraft();
      this.soon();
    });
    const rules = select(
      project.partsOf('rules').map(({ name }) => [name, name]),
      this.rules,
      (name) => {
        this.settings.rules = name;
        settingsChanged();
      },
    );
    const jump = (ruleSet: string | null, line: number, layer: string) => {
      const target = placeOfRule(project, ruleSet, line, layer, this.rules);
      const here =
        isDraftName(ruleSet ?? layer) || (target.kind === place.kind && target.name === place.name);
      if (here) this.editor.jump(line);
      else project.open(target);
    };
    const chooser = this.layer ? field('With', rules) : undefined;
    this.preview = new PreviewPane(project, this.settings, closed, jump, settingsChanged, chooser);
    this.preview.onMessages = (items) => fill(this.problems, ...items);

    const writing = h(
      'div',
      'writing',
      this.editor.view.dom,
      h('div', 'messages', this.findings, this.problems),
      this.attributes.element,
    );
    this.element = h('div', 'view', this.header(), h('div', 'split', writing, this.preview.element));
    this.listen();
    this.keepDraft();
    act(() => this.update());
  }

  private get rules(): string {
    return this.layer
      ? (this.settings.rules ?? this.project.partsOf('rules')[0]?.name ?? '')
      : this.place.name;
  }

  /** CodeMirror ends every line with LF. */
  private get dirty(): boolean {
    return this.editor.text !== this.saved.source.replace(/\r\n?/g, '\n');
  }

  private header(): HTMLElement {
    const { project, place, layer } = this;
    const run = button('Generate…', () => this.generate(), 'primary');
    if (this.saved.library)
      return heading(
        'Library rule set',
        place.name,
        button('Copy to edit…', () => createRules(project, 'rules', place.name)),
        run,
      );
    const drop = project.dropButton(layer ? 'layer' : 'rule set', place.name, async () => {
      await project.call(layer ? 'pg3d_drop_layer' : 'pg3d_drop_rules', { name: place.name });
      project.remember('draft', place, null);
    });
    return heading(layer ? 'Layer' : 'Rule set', place.name, drop, this.revertButton, this.saveButton, run);
  }

  private listen(): void {
    const { closed: signal, place } = this;
    const keys = (event: KeyboardEvent) => {
      if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      if (this.dirty) act(() => this.save());
    };
    const assets = () =>
      JSON.stringify(this.project.parts.filter(({ kind }) => kind === 'texture' || kind === 'model'));
    let known = assets();
    const partsChanged = () => {
      if (known !== (known = assets())) this.soon();
    };
    addEventListener('keydown', keys, { signal });
    connection.addEventListener('back', this.soon, { signal });
    this.project.addEventListener('change', partsChanged, { signal });
    signal.addEventListener('abort', () => this.editor.view.destroy());
    if (place.line) requestAnimationFrame(() => this.editor.jump(place.line ?? 1));
  }

  /** A user's own text is overridden only where it names no table. */
  private guess(name: string, written: Params[string]): Params[string] | undefined {
    const { project, rules } = this;
    if (written === '') return tableFor(project, name, this.preview.sampled)?.source;
    return this.saved.library ? lastParams(project, rules)?.[name] : undefined;
  }

  private async readColumns(): Promise<void> {
    const source = this.preview.sampled;
    if (!source || source.source === this.described) return;
    this.described = source.source;
    this.columns = (await describe(source, this.closed)).columns.map(({ name }) => name);
  }

  private keepDraft(): void {
    const { dirty, basedOn } = this;
    this.project.remember(
      'draft',
      this.place,
      dirty ? ({ text: this.editor.text, basedOn } satisfies Unsaved) : null,
    );
    this.saveButton.disabled = this.revertButton.disabled = !dirty;
    this.project.changed();
  }

  /** Kept while only the controls move. The preview tells of any error, as in a layer's rule set. */
  private async outline(text: string, signal: AbortSignal): Promise<Outline> {
    const { project, layer } = this;
    const source = layer ? `import ${quoted(this.rules)};` : text;
    if (this.outlined?.text !== text || this.outlined.source !== source) {
      const none = (error: unknown) => {
        if (error instanceof DatabaseError) return [];
        throw error;
      };
      const [attributes, loads] = await Promise.all([
        project.call<Attribute>('pg3d_attributes', { source }, signal).catch(none),
        project.call<Load>('pg3d_loads', { source: text, layer }, signal).catch(none),
      ]);
      this.outlined = { text, source, attributes, loads };
    }
    signal.throwIfAborted();
    return this.outlined;
  }

  private async update(): Promise<void> {
    const { project, layer, rules } = this;
    const [signal, { text }] = [this.checking.next(), this.editor];
    const findings = this.saved.library
      ? []
      : await project.call<Finding>('pg3d_messages', { source: text, layer }, signal);
    if (text !== this.editor.text) return;
    this.editor.underline(findings);
    fill(this.findings, ...findings.map((finding) => this.findingItem(finding)));
    if (findings.some(({ severity }) => severity === 'error')) {
      fill(this.problems);
      this.preview.pause();
      return;
    }
    const { attributes, loads } = await this.outline(text, signal);
    this.attributes.show(attributes);
    // The guesses depend on the table.
    if (this.preview.follow(loadedTable(project, loads, this.attributes.values)))
      this.attributes.show(attributes);
    const draft =
      this.dirty || layer ? { draft: text, draft_layer: layer ? this.place.name : undefined } : {};
    await this.preview.run({ rules, params: this.attributes.params, ...draft });
    await this.readColumns();
  }

  private findingItem(finding: Finding): HTMLElement {
    const { line, col, severity, message } = finding;
    const item = button(`Line ${line}: ${message}`, () => this.editor.jump(line, col), 'message');
    item.disabled = finding.rule_set !== null;
    return h('li', {}, h('span', `badge ${severity}`, severity), item);
  }

  private fetchSaved(): Promise<RuleText> {
    return row<RuleText>('pg3d_get_rules', {
      project: this.project.name,
      name: this.place.name,
      layer: this.layer,
    });
  }

  /** Ctrl+Z brings the draft back. */
  private async revert(): Promise<void> {
    this.saved = await this.fetchSaved();
    this.basedOn = this.saved.modified;
    this.editor.text = this.saved.source;
  }

  /** Returns whether it was saved. */
  private async save(basedOn = this.basedOn): Promise<boolean> {
    const source = this.editor.text;
    const args = {
      project: this.project.name,
      name: this.place.name,
      source,
      based_on: basedOn,
      layer: this.layer,
    };
    try {
      this.basedOn = (await row<{ modified: string }>('pg3d_save_rules', args)).modified;
    } catch (error) {
      if (!(error instanceof DatabaseError) || error.fields.code !== SAVED_MEANWHILE) throw error;
      const theirs = await this.fetchSaved();
      const when = new Date(theirs.modified ?? 0).toLocaleString();
      const body = [
        h('p', {}, `This version was saved at ${when}, after you began:`),
        h('pre', {}, theirs.source),
      ];
      const title = 'Someone saved a newer version';
      return (
        (await dialog({ title, body, confirm: 'Overwrite it', className: 'wide' })) &&
        this.save(theirs.modified)
      );
    }
    this.saved = { source, modified: this.basedOn, library: false };
    this.keepDraft();
    toast(`Saved ${this.place.name}`);
    return true;
  }

  private async generate(): Promise<void> {
    if (this.dirty && !(await this.save())) return;
    await generate(this.project, {
      rules: this.rules,
      ...this.preview.recipe,
      params: this.attributes.params,
    });
  }
}

export const rulesView: View = async (project, place, closed) => {
  const args = { project: project.name, name: place.name, layer: place.kind === 'layer' };
  return new RulesView(
    project,
    place,
    await row<RuleText>('pg3d_get_rules', args, { signal: closed }),
    closed,
  ).element;
};
