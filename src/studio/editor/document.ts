// The text of a rule set or layer while it is edited: its draft, saving it, and what others wrote meanwhile.
import { unifiedMergeView } from '@codemirror/merge';
import type { Extension } from '@codemirror/state';
import { button, dialog, fill, h, toast } from '../dom';
import type { Draft } from '../memory';
import type { Place, Project } from '../project';
import type { RuleText } from '../rows';
import { DatabaseError, row } from '../transport';
import { Editor, showText } from './editor';

const SAVED_MEANWHILE = '55000';

/** Returns the new version. */
export async function saveText(
  project: Project,
  place: Place,
  source: string,
  basedOn: string | null,
): Promise<string> {
  const args = {
    project: project.name,
    name: place.name,
    source,
    based_on: basedOn,
    layer: place.kind === 'layer',
  };
  return (await row<{ modified: string }>('pg3d_save_rules', args)).modified;
}

/** Asks whether `text` is to take the place of `original`, with the lines that differ marked. */
function confirmChange(title: string, words: string, original: string, text: string, confirm: string) {
  const marks = unifiedMergeView({ original, mergeControls: false, collapseUnchanged: {} });
  const key = h('small', {}, 'Red lines would go, and green lines come in their place.');
  return showText(text, marks, (view) =>
    dialog({ title, body: [h('p', {}, words), view, key], confirm, className: 'wide' }),
  );
}

export class RuleDocument {
  readonly editor: Editor;
  readonly saveButton = button('Save', () => this.save(), '', 'Ctrl+S');
  readonly revertButton = button('Revert', () => this.revert(), '', 'Back to the saved text');
  /** Offers the unsaved text of other tabs. */
  readonly offers = h('div', 'offers');
  private basedOn: string | null;
  private saving: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly project: Project,
    private readonly place: Place,
    private saved: RuleText,
    language: Extension,
    changed: () => void,
    closed: AbortSignal,
  ) {
    const draft = saved.library ? null : project.memory.draft(place);
    this.basedOn = draft ? draft.basedOn : saved.modified;
    this.editor = new Editor(draft?.text ?? saved.source, language, saved.library, () => {
      this.keepDraft();
      changed();
    });
    addEventListener('storage', () => this.offer(), { signal: closed });
    closed.addEventListener('abort', () => this.editor.view.destroy());
    this.keepDraft();
    this.offer();
  }

  /** CodeMirror ends every line with LF. */
  get dirty(): boolean {
    return this.editor.text !== this.saved.source.replace(/\r\n?/g, '\n');
  }

  private keepDraft(): void {
    const { dirty, basedOn } = this;
    this.project.memory.keepDraft(this.place, dirty ? { text: this.editor.text, basedOn } : null);
    this.saveButton.disabled = this.revertButton.disabled = !dirty;
    this.project.changed();
  }

  private offer(): void {
    const { memory } = this.project;
    const drop = (draft: Draft) => {
      memory.discard(draft);
      this.offer();
      this.project.changed();
    };
    const take = async (draft: Draft) => {
      const [title, words] = ['Use the other tab’s text?', 'Ctrl+Z brings back what is here now.'];
      if (this.dirty && !(await confirmChange(title, words, this.editor.text, draft.text, 'Use it'))) return;
      this.basedOn = draft.basedOn;
      this.editor.text = draft.text;
      drop(draft);
    };
    const lines = memory.otherDrafts(this.place).map((draft) => {
      const when = draft.written ? `, from ${new Date(draft.written).toLocaleString()}` : '';
      const words = h('span', 'grow', `Another tab has unsaved text${when}.`);
      return h(
        'p',
        {},
        words,
        button('Use it', () => take(draft)),
        button('Discard', () => drop(draft)),
      );
    });
    fill(this.offers, ...lines);
  }

  private adopt(saved: RuleText): void {
    [this.saved, this.basedOn] = [saved, saved.modified];
    if (this.dirty) this.editor.text = saved.source;
    this.keepDraft();
  }

  /** Ctrl+Z brings the draft back. */
  private async revert(): Promise<void> {
    this.adopt(await this.project.text(this.place));
  }

  /** While nothing is unsaved, the text follows the database's, which is what would be previewed and generated. */
  async follow(): Promise<void> {
    const [{ saved }, listed] = [this, this.project.part(this.place)];
    const idle = () => !this.dirty && this.saved === saved;
    if (!listed || listed.modified === saved.modified || !idle()) return;
    const now = await this.project.text(this.place);
    if (idle() && now.modified !== saved.modified) this.adopt(now);
  }

  /** Returns whether all is saved. It waits for a save under way, whose version it must build on. */
  save(): Promise<boolean> {
    const saved = this.saving.then(() => !this.dirty || this.store(this.basedOn));
    this.saving = saved.catch(() => undefined);
    return saved;
  }

  private async store(basedOn: string | null): Promise<boolean> {
    const { project, place } = this;
    const source = this.editor.text;
    try {
      this.basedOn = await saveText(project, place, source, basedOn);
    } catch (error) {
      if (!(error instanceof DatabaseError) || error.fields.code !== SAVED_MEANWHILE) throw error;
      const theirs = await project.text(place);
      const words = `It was saved at ${new Date(theirs.modified ?? 0).toLocaleString()}, after you began.`;
      const title = 'Someone saved a newer version';
      const agreed =
        theirs.source === source ||
        (await confirmChange(title, words, theirs.source, source, 'Overwrite it'));
      return agreed && this.store(theirs.modified);
    }
    this.saved = { source, modified: this.basedOn, library: false };
    this.keepDraft();
    toast(`Saved ${place.name}`);
    await project.reload();
    return true;
  }
}
