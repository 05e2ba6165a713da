// CodeMirror, set up for rule text.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  completionKeymap,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { bracketMatching, indentUnit } from '@codemirror/language';
import { lintGutter, lintKeymap, setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { highlightSelectionMatches, searchKeymap } from '@codemirror/search';
import { EditorState, Prec, type Extension } from '@codemirror/state';
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  keymap,
  lineNumbers,
  tooltips,
} from '@codemirror/view';
import type { Finding } from '../rows';

/** Tab takes a completion. Enter does so only once the user has asked for the list or moved in it. */
function completion(): Extension {
  let browsed = false;
  const keys = completionKeymap.map(({ run, ...binding }) => ({
    ...binding,
    run: (view: EditorView) =>
      binding.key === 'Enter' ? browsed && acceptCompletion(view) : (browsed = run?.(view) ?? false),
  }));
  return [
    autocompletion({ defaultKeymap: false, interactionDelay: 0 }),
    Prec.highest(keymap.of([{ key: 'Tab', run: acceptCompletion }, ...keys])),
    EditorView.updateListener.of(({ docChanged }) => (browsed &&= !docChanged)),
  ];
}

export class Editor {
  readonly view: EditorView;

  constructor(text: string, language: Extension, readOnly: boolean, changed: () => void) {
    const keys = [indentWithTab, ...closeBracketsKeymap, ...defaultKeymap];
    this.view = new EditorView({
      doc: text,
      extensions: [
        [language, lintGutter(), lineNumbers(), history(), drawSelection(), highlightActiveLine()],
        [bracketMatching(), closeBrackets(), completion(), highlightSelectionMatches()],
        [indentUnit.of('    '), EditorState.readOnly.of(readOnly), EditorView.lineWrapping],
        tooltips({ parent: document.body }),
        keymap.of([...keys, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
        EditorView.contentAttributes.of({ 'aria-label': 'Rule text' }),
        EditorView.updateListener.of((update) => {
          if (update.docChanged) changed();
        }),
      ],
    });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  set text(insert: string) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  /** Lines and columns count characters, from 1. */
  private offset(lineNumber: number, column: number): number {
    const { doc } = this.view.state;
    const line = doc.line(Math.max(1, Math.min(lineNumber, doc.lines)));
    return (
      line.from +
      Array.from(line.text)
        .slice(0, column - 1)
        .join('').length
    );
  }

  jump(line: number, column = 1): void {
    const anchor = this.offset(line, column);
    this.view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: 'center' }),
    });
    this.view.focus();
  }

  /** Every place where a piece of text stands. */
  find(piece: string): { line: number; col: number }[] {
    return this.text.split('\n').flatMap((text, i) => {
      const at = text.indexOf(piece);
      return at < 0 ? [] : [{ line: i + 1, col: Array.from(text.slice(0, at)).length + 1 }];
    });
  }

  underline(findings: Finding[]): void {
    const { state } = this.view;
    const diagnostics = findings.map((finding): Diagnostic => {
      const column = finding.import_col ?? finding.col;
      const start = this.offset(finding.import_line ?? finding.line, column || 1);
      const rest = state.sliceDoc(start, state.doc.lineAt(start).to);
      const word = (column ? /^('[^']*'|[@%]?[\p{L}\p{N}_]+|\S)/u : /\S.*/).exec(rest);
      const from = start + (word?.index ?? 0);
      return {
        from,
        to: from + (word?.[0].length ?? 0),
        severity: finding.severity,
        message: finding.message,
      };
    });
    this.view.dispatch(setDiagnostics(state, diagnostics));
  }
}

/** Lends `use` a text that can only be read, at a line. */
export async function showText<T>(
  text: string,
  look: Extension,
  use: (view: HTMLElement) => Promise<T>,
  line?: number,
): Promise<T> {
  const editor = new Editor(text, look, true, () => undefined);
  if (line) requestAnimationFrame(() => editor.jump(line));
  return use(editor.view.dom).finally(() => editor.view.destroy());
}
