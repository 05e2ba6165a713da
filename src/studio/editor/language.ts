// Highlighting, completion and help for the rule language. Only the server's compiler really parses it.
import type { Completion, CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import { HighlightStyle, StreamLanguage, syntaxHighlighting, type StringStream } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { hoverTooltip } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { h } from '../dom';
import { reference, type NamedKind } from '../names';
import type { Project } from '../project';
import type { Builtin } from '../rows';

const KEYWORDS =
  'IF THEN ELSIF ELSE ENDIF STOC ENDSTOC INLINE ENDINLINE PUSH POP NIL AND OR NOT FOR IN import layer true false null'.split(
    ' ',
  );
const HINTS = ['range', 'choices', 'group', 'hidden'];
const PLACEHOLDERS = {
  '%s': 'the shape',
  '%p': 'each polygon',
  '%v': 'each vertex',
  '%f': 'a share of what is left',
  '%each': 'a shape for each polygon',
  '%piece': 'a shape for each piece of the last cut',
  '%row': 'a shape for each source row',
  '%rest': 'what no earlier arm took',
};
const NAME = /[\p{L}\p{N}_]+/u;
const keyword = new RegExp(`^(${KEYWORDS.join('|')})$`, 'i');

function token(stream: StringStream): string | null {
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return 'comment';
  if (stream.match(/^'([^']|'')*'?/)) return 'string';
  if (stream.match(/^(-->|→|:=)/)) return 'keyword';
  if (stream.match(/^%(each|piece|row|rest|[spvf])\b/)) return 'atom';
  if (stream.match(/^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/i)) return 'number';
  const marked = stream.eat('@');
  if (!stream.match(NAME)) {
    if (!marked) stream.next();
    return null;
  }
  if (marked || stream.match(/^\s*:=/, false)) return 'propertyName';
  if (keyword.test(stream.current())) return 'keyword';
  if (!/^[a-z_]/.test(stream.current())) return 'typeName';
  return stream.peek() === '(' ? 'macroName' : null;
}

const colours = HighlightStyle.define([
  { tag: tags.comment, color: '#6a7480', fontStyle: 'italic' },
  { tag: tags.string, color: '#22793c' },
  { tag: tags.keyword, color: '#8a3fb5' },
  { tag: tags.atom, color: '#8a3fb5' },
  { tag: tags.number, color: '#0b7285' },
  { tag: tags.propertyName, color: '#a0552a' },
  { tag: tags.typeName, color: '#1d2733', fontWeight: '700' },
  { tag: tags.macroName, color: '#1f5fc4' },
]);

export const ruleColours = [StreamLanguage.define({ token }), syntaxHighlighting(colours)];

function help(overloads: Builtin[]): HTMLElement {
  const entry = ({ signature, summary, example }: Builtin) =>
    h('div', {}, h('code', {}, signature), h('p', {}, summary), example && h('code', 'example', example));
  return h('div', 'help', ...overloads.map(entry));
}

function matches(text: string, pattern: RegExp): string[] {
  return [...new Set([...text.matchAll(pattern)].map((match) => match[1] ?? ''))];
}

/** `known` gives the attributes, those of imports too, and the columns of the source in the preview. */
export function ruleLanguage(
  project: Project,
  known: () => { attributes: string[]; columns: string[] },
): Extension {
  const builtins = new Map<string, Builtin[]>();
  for (const builtin of project.builtins.filter(({ name }) => /^[a-z]/i.test(name)))
    builtins.set(builtin.name.toLowerCase(), [...(builtins.get(builtin.name.toLowerCase()) ?? []), builtin]);
  const offers = (type: string, labels: string[], detail?: string) =>
    labels.map((label): Completion => ({ label, type, detail }));
  const parts = (kind: NamedKind) =>
    offers(
      'constant',
      project.partsOf(kind).map(({ name }) => reference(kind, name)),
      kind,
    );
  const functions = [...builtins.values()].flatMap((overloads) =>
    overloads.slice(0, 1).map(({ name, role, signature }): Completion => ({
      label: name,
      type: role === 'function' ? 'function' : 'method',
      detail: signature.slice(name.length),
      info: () => help(overloads),
    })),
  );

  function inText(before: string, text: string): Completion[] {
    if (/import\s*$/i.test(before))
      return offers(
        'namespace',
        project.partsOf('rules').map(({ name }) => name),
      );
    const tables = project.sources.map(({ schema, name, source }) => (schema === 'public' ? name : source));
    if (/loadSource\(\s*$/i.test(before)) return offers('namespace', tables);
    if (/(attr\(|record\(.*\),)\s*$/i.test(before)) return offers('property', known().columns, 'column');
    return offers('text', matches(text, /'(\p{Lu}[\p{L}\p{N}_.]*)'/gu));
  }

  function complete(context: CompletionContext): CompletionResult | null {
    const text = context.state.doc.toString();
    const line = context.state.sliceDoc(context.state.doc.lineAt(context.pos).from, context.pos);
    const code = line.replace(/'[^']*'/g, (quoted) => '~'.repeat(quoted.length));
    const quote = code.indexOf("'");
    if (code.slice(0, quote < 0 ? undefined : quote).includes('//')) return null;
    if (quote >= 0)
      return { from: context.pos - line.length + quote + 1, options: inText(line.slice(0, quote), text) };
    const word = context.matchBefore(/[@%]?[\p{L}\p{N}_]*/u);
    if (!word || (!context.explicit && !/^[@%\p{L}_]/u.test(word.text)) || /\d%$/.test(line)) return null;
    const symbols = matches(
      text.replace(/\/\/.*|'[^'\n]*'/g, ''),
      /(?<![@\p{L}\p{N}_])(\p{Lu}[\p{L}\p{N}_]*)/gu,
    );
    const options = word.text.startsWith('@')
      ? [
          ...offers(
            'variable',
            known().attributes.map((name) => `@${name}`),
          ),
          ...parts('texture'),
          ...parts('model'),
          ...parts('boundary'),
        ]
      : word.text.startsWith('%')
        ? Object.entries(PLACEHOLDERS).map(([label, detail]) => ({ label, detail, type: 'keyword' }))
        : [
            ...functions,
            ...offers('keyword', KEYWORDS),
            ...offers('property', HINTS, 'hint for an attribute'),
            ...offers(
              'class',
              symbols.filter((symbol) => symbol !== word.text && !keyword.test(symbol)),
            ),
          ];
    return { from: word.from, options };
  }

  const hover = hoverTooltip((view, at) => {
    const word = view.state.wordAt(at);
    const name =
      word && view.state.sliceDoc(word.to, word.to + 1) === '(' && view.state.sliceDoc(word.from, word.to);
    const overloads = name && /^[a-z]/.test(name) && builtins.get(name.toLowerCase());
    return overloads ? { pos: word.from, end: word.to, create: () => ({ dom: help(overloads) }) } : null;
  });
  const languageData = {
    autocomplete: complete,
    commentTokens: { line: '//' },
    closeBrackets: { brackets: ['(', '[', '{', "'"] },
  };
  return [StreamLanguage.define({ token, languageData }), syntaxHighlighting(colours), hover];
}
