// CodeMirror, set up for rule text.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { bracketMatching, indentUnit } from '@codemirror/language';
import { lintGutter, lintKeymap, setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { highlightSelectionMatches, searchKeymap } from '@codemirror/search';
import { EditorState, type Extension } from '@codemirror/state';
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  keymap,
  lineNumbers,
  tooltips,
} from '@codemirror/view';
import type { Finding } from '../rows';

export class Editor {
  readonly view: EditorView;

  constructor(text: string, language: Extension, readOnly: boolean, changed: () => void) {
    const keys = [
      { key: 'Tab', run: acceptCompletion },
      indentWithTab,
      ...closeBracketsKeymap,
      ...defaultKeymap,
    ];
    this.view = new EditorView({
      doc: text,
      extensions: [
        [language, lintGutter(), lineNumbers(), history(), drawSelection(), highlightActiveLine()],
        [bracketMatching(), closeBrackets(), autocompletion(), highlightSelectionMatches()],
        [indentUnit.of('    '), EditorState.readOnly.of(readOnly)],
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

  underline(findings: Finding[]): void {
    const { state } = this.view;
    const diagnostics = findings.map((finding): Diagnostic => {
      const from = this.offset(finding.import_line ?? finding.line, finding.import_col ?? finding.col);
      const word = /^('[^']*'|[@%]?[\p{L}\p{N}_]+|\S)/u.exec(state.sliceDoc(from, state.doc.lineAt(from).to));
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
