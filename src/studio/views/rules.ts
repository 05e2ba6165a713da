// Editing a rule set or a layer, with the preview beside it.
import { act, button, debounced, fill, h, heading } from '../dom';
import { RuleDocument } from '../editor/document';
import { ruleLanguage } from '../editor/language';
import type { Place, Project, View } from '../project';
import { isDraftName, type Finding, type RuleText } from '../rows';
import { recallSettings, Setup, type Texts } from '../setup';
import { connection, Latest } from '../transport';
import type { Jump } from '../viewer/inspector';
import { generate } from './generate';
import { partButtons } from './parts';
import { PreviewPane, type Draft, type Trouble } from './preview';
import { createRules, usualRules } from './starting';

/** Longer than between a held key's or a slider's events, and shorter than between typed keys. */
const PAUSE_MS = 60;

/** A rule set at a line or, without one, the layer, which may stand in `rules`. */
export function placeOfRule(
  project: Project,
  ruleSet: string | null,
  line: number,
  layer: string,
  rules: string,
): Place {
  const own = !ruleSet && project.part({ kind: 'layer', name: layer });
  return own ? { kind: 'layer', name: layer, line } : { kind: 'rules', name: ruleSet ?? rules, line };
}

class RulesView {
  readonly element: HTMLElement;
  private readonly layer: boolean;
  private readonly setup: Setup;
  private readonly document: RuleDocument;
  private readonly preview: PreviewPane;
  private readonly checking: Latest;
  private readonly findings = h('ul', { ariaLabel: 'Messages' });
  private readonly problems = h('ul', { ariaLabel: 'Problems' });
  private readonly soon = debounced(PAUSE_MS, () => this.update(), true);

  /** A layer is previewed with `usual` until the user chooses. */
  constructor(
    private readonly project: Project,
    private readonly place: Place,
    private readonly saved: RuleText,
    private readonly usual: string,
    private readonly closed: AbortSignal,
  ) {
    this.layer = place.kind === 'layer';
    this.checking = new Latest(closed);
    this.setup = new Setup(project, recallSettings(project, place), () => {
      project.memory.remember('settings', place, this.setup.settings);
      this.soon();
    });
    const { attributes } = this.setup;
    const language = ruleLanguage(project, () => ({
      attributes: attributes.names,
      columns: this.setup.columns,
    }));
    this.document = new RuleDocument(project, place, saved, language, this.soon, closed);
    const jump: Jump = (ruleSet, line, layer) => {
      if (this.isHere(ruleSet, layer)) this.document.editor.jump(line);
      else project.open(placeOfRule(project, ruleSet, line, layer, this.rules));
    };
    this.preview = new PreviewPane(project, this.setup, this.layer, closed, jump);

    const { offers, editor } = this.document;
    const messages = h('div', 'messages', this.findings, this.problems);
    const writing = h('div', 'writing', offers, editor.view.dom, messages, attributes.element);
    this.element = h('div', 'view', this.header(), h('div', 'split', writing, this.preview.element));
    this.listen();
    if (!this.layer) project.lastRules = place.name;
    act(() => this.update());
  }

  private get rules(): string {
    const chosen = this.project.part({ kind: 'rules', name: this.setup.settings.rules ?? '' });
    return this.layer ? (chosen?.name ?? this.usual) : this.place.name;
  }

  private isHere(ruleSet: string | null, layer: string): boolean {
    const { kind, name } = placeOfRule(this.project, ruleSet, 1, layer, this.rules);
    return isDraftName(ruleSet) || (kind === this.place.kind && name === this.place.name);
  }

  private header(): HTMLElement {
    const { project, place, setup } = this;
    const { revertButton, saveButton } = this.document;
    const run = button('Generate…', () => this.generate(), 'primary');
    const copy = () =>
      createRules(project, `:${place.name}`, { ...setup.settings, choices: setup.attributes.asChoices() });
    if (this.saved.library)
      return heading('Library rule set', place.name, button('Copy to edit…', copy), run);
    const kind = this.layer ? 'Layer' : 'Rule set';
    const title = this.saved.modified ? kind : `${kind}, no longer in the project`;
    return heading(title, place.name, ...partButtons(project, place), revertButton, saveButton, run);
  }

  private listen(): void {
    const { closed: signal, place, project } = this;
    const keys = (event: KeyboardEvent) => {
      if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      act(() => this.document.save());
    };
    const others = () => {
      const own = project.part(place);
      const parts = project.parts.filter((part) => part !== own && part.kind !== 'generation');
      return JSON.stringify([parts, project.sourceChoices()]);
    };
    let known = others();
    const partsChanged = () => {
      if (!this.saved.modified && !this.saved.library && project.part(place)) project.open(place);
      else if (known !== (known = others())) this.soon();
      act(() => this.document.follow());
    };
    addEventListener('keydown', keys, { signal });
    connection.addEventListener('back', this.soon, { signal });
    project.addEventListener('change', partsChanged, { signal });
    if (place.line) requestAnimationFrame(() => this.document.editor.jump(place.line ?? 1));
  }

  private draft(text: string): Draft {
    const unsaved = this.document.dirty || (!this.saved.modified && !this.saved.library);
    return {
      ...this.setup.recipe,
      ...(unsaved && { draft: text, draft_layer: this.layer ? this.place.name : undefined }),
    };
  }

  private async update(): Promise<void> {
    const { project, layer, rules, preview } = this;
    const { editor } = this.document;
    const [signal, { text }] = [this.checking.next(), editor];
    const texts: Texts = layer ? { rules, layer: { name: this.place.name, text } } : { rules, text };
    // Few edits change the attributes, so the city is made while the text is checked.
    preview.prefetch(this.draft(text));
    const findings = this.saved.library
      ? []
      : await project.call<Finding>('pg3d_messages', { source: text, layer }, signal);
    if (text !== editor.text) return;
    editor.underline(findings);
    fill(this.findings, ...findings.map((finding) => this.findingItem(finding)));
    if (findings.some(({ severity }) => severity === 'error')) {
      fill(this.problems);
      preview.pause();
      return;
    }
    await this.setup.read(texts, signal);
    const trouble = await preview.run(this.draft(text));
    if (!trouble || text !== editor.text) return;
    fill(this.problems, ...trouble.items);
    editor.underline([...findings, ...this.marks(trouble)]);
  }

  /** An error has no line, but it quotes the name that it could not find. */
  private marks({ causes, error = '' }: Trouble): Finding[] {
    const own = { rule_set: null, import_line: null, import_col: null };
    const failures = causes.flatMap(({ kind, rule_set, layer, line, message }): Finding[] =>
      line && kind === 'failed' && this.isHere(rule_set, layer)
        ? [{ ...own, line, col: 0, severity: 'error', message }]
        : [],
    );
    const missing = this.document.editor.find(`'${/"(.+?)"/.exec(error)?.[1] ?? '\n'}'`);
    return [
      ...failures,
      ...missing.map((at): Finding => ({ ...own, ...at, severity: 'error', message: error })),
    ];
  }

  private findingItem(finding: Finding): HTMLElement {
    const { line, col, severity, message } = finding;
    const item = button(`Line ${line}: ${message}`, () => this.document.editor.jump(line, col), 'message');
    item.disabled = finding.rule_set !== null;
    return h('li', {}, h('span', `badge ${severity}`, severity), item);
  }

  private async generate(): Promise<void> {
    if (!(await this.document.save())) return;
    const { settings, recipe } = this.setup;
    const layers = this.layer ? { source: '', layers: recipe.layers } : {};
    const inherited = this.layer
      ? { params: recipe.params ?? {}, source: undefined, exact: true }
      : undefined;
    await generate(this.project, { rules: this.rules, settings: { ...settings, ...layers }, inherited });
  }
}

export const rulesView: View = async (project, place, closed) => {
  const onlyDraft = !project.part(place) && project.memory.drafted(place.kind).has(place.name);
  const saved = onlyDraft
    ? { source: '', modified: null, library: false }
    : await project.text(place, closed);
  const usual = place.kind === 'layer' ? await usualRules(project) : '';
  closed.throwIfAborted();
  return new RulesView(project, place, saved, usual, closed).element;
};
