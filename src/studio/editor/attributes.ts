// A rule set's attributes as sliders and fields. They set `params`, and leave the text alone.
import { button, count, fill, h, numberInput, slider } from '../dom';
import type { Project } from '../project';
import type { Params, RuleText } from '../rows';
import { DatabaseError } from '../transport';

type Value = Params[string];

interface Attribute {
  name: string;
  /** Undefined unless it is written as one literal. */
  value: Value | undefined;
  decimals: number;
  comment: string;
  /** What it is until the user chooses. */
  guess?: Value;
}

/** What the user chose, and the value in the text at that time: editing that takes the choice back. */
export type Choices = Record<string, { value: Value; instead: Value | undefined }>;

function literal(text: string): Value | undefined {
  if (/^-?(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  return /^'([^']|'')*'$/.test(text) ? text.slice(1, -1).replaceAll("''", "'") : undefined;
}

/** A comment, a text, a statement's end with the comment after it, or other code. */
const PIECES = /\/\/.*|'[^'\n]*'|;[ \t]*(?:\/\/(.*))?|[^;'/]+|./g;

function outline(text: string): { attributes: Attribute[]; imports: string[] } {
  const found = { attributes: [] as Attribute[], imports: [] as string[] };
  let statement = '';
  for (const [piece, comment = ''] of text.matchAll(PIECES)) {
    if (!piece.startsWith(';')) {
      if (!piece.startsWith('//')) statement += piece;
      continue;
    }
    const [, name, written] = /^([\p{L}\p{N}_]+)\s*:=\s*(.*)$/su.exec(statement.trim()) ?? [];
    const imported = literal(/^import\s*(.*)$/is.exec(statement.trim())?.[1] ?? '');
    if (name && written) {
      const decimals = /\.(\d*)$/.exec(written)?.[1]?.length ?? 0;
      found.attributes.push({ name, value: literal(written), decimals, comment: comment.trim() });
    } else if (typeof imported === 'string') found.imports.push(imported);
    statement = '';
  }
  return found;
}

/** A comment such as `// 2..10` gives the range. */
function range({ decimals, comment }: Attribute, value: number): [number, number, number] {
  const [, from, to] = /(-?\d+(?:\.\d+)?)\s*\.\.\s*(-?\d+(?:\.\d+)?)/.exec(comment) ?? [];
  const reach = value > 0 && value < 1 ? 1 : Math.ceil(Math.abs(value) * 3) || 10;
  const step = decimals ? 10 ** -Math.max(decimals, reach <= 1 ? 2 : 1) : 1;
  return from && to ? [Number(from), Number(to), step] : [value < 0 ? -reach : 0, reach, step];
}

export class AttributePanel {
  private readonly list = h('div', 'attribute-list');
  private readonly summary = h('summary');
  readonly element = h(
    'details',
    { className: 'attributes', open: true, hidden: true },
    this.summary,
    this.list,
  );
  private attributes: Attribute[] = [];
  private readonly imports = new Map<string, string>();

  constructor(
    private readonly project: Project,
    private readonly choices: Choices,
    private readonly guess: (name: string, written: Value) => Value | undefined,
    private readonly changed: () => void,
  ) {}

  get names(): string[] {
    return this.attributes.map(({ name }) => name);
  }

  get params(): Params {
    return Object.fromEntries(
      this.attributes.flatMap((attribute) => {
        const value = this.chosen(attribute);
        return value === undefined || value === attribute.value ? [] : [[attribute.name, value]];
      }),
    );
  }

  get values(): Params {
    return {
      ...Object.fromEntries(this.attributes.map(({ name, value }) => [name, value ?? ''])),
      ...this.params,
    };
  }

  private chosen({ name, value, guess }: Attribute): Value | undefined {
    const choice = Object.hasOwn(this.choices, name) ? this.choices[name] : undefined;
    return choice && choice.instead === value ? choice.value : guess;
  }

  private async imported(name: string): Promise<string> {
    if (!this.imports.has(name)) {
      const [rules] = await this.project
        .call<RuleText>('pg3d_get_rules', { name })
        .catch((error: unknown) => {
          if (error instanceof DatabaseError) return [];
          throw error;
        });
      this.imports.set(name, rules?.source ?? '');
    }
    return this.imports.get(name) ?? '';
  }

  /** Reads the text and its imports. Returns all of it. */
  async read(text: string): Promise<string> {
    const [texts, seen, attributes] = [[text], new Set<string>(), new Map<string, Attribute>()];
    for (const each of texts) {
      const found = outline(each);
      for (const attribute of found.attributes.filter(({ name }) => !attributes.has(name))) {
        const { name, value } = attribute;
        attributes.set(name, { ...attribute, guess: value === undefined ? value : this.guess(name, value) });
      }
      for (const name of found.imports.filter((name) => !seen.has(name) && seen.add(name)))
        texts.push(await this.imported(name));
    }
    if (JSON.stringify([...attributes.values()]) !== JSON.stringify(this.attributes)) {
      this.attributes = [...attributes.values()];
      this.draw();
    }
    return texts.join('\n');
  }

  private draw(): void {
    const lines = this.attributes.flatMap((attribute) =>
      attribute.value === undefined ? [] : [this.line(attribute, attribute.value)],
    );
    const tables = this.project.sources.map(({ source }) => h('option', { value: source }));
    this.element.hidden = lines.length === 0;
    fill(this.summary, 'Attributes ', h('small', {}, count(lines.length)));
    fill(this.list, ...lines, h('datalist', { id: 'tables' }, ...tables));
  }

  private line(attribute: Attribute, written: Value): HTMLElement {
    const { name, comment } = attribute;
    const value = this.chosen(attribute) ?? written;
    const choose = (chosen: Value) => {
      this.choices[name] = { value: chosen, instead: written };
      reset.disabled = chosen === written;
      this.changed();
    };
    const takeBack = () => {
      choose(written);
      this.draw();
    };
    const reset = button('↺', takeBack, 'add', `Back to ${written === '' ? 'none' : String(written)}`);
    reset.disabled = value === written;

    const input =
      typeof value === 'number' ? numberInput(value, { step: 'any' }) : h('input', { value: String(value) });
    let bar: HTMLInputElement | undefined;
    if (typeof value === 'number') {
      bar = slider(range(attribute, Number(written)), value, (moved) => {
        input.valueAsNumber = moved;
        choose(moved);
      });
      bar.ariaLabel = `${name} slider`;
      input.oninput = () => {
        if (!bar || Number.isNaN(input.valueAsNumber)) return;
        bar.value = input.value;
        choose(input.valueAsNumber);
      };
    } else if (typeof value === 'boolean') {
      Object.assign(input, { type: 'checkbox', checked: value, onchange: () => choose(input.checked) });
    } else if (/^#[\da-f]{6}$/i.test(value)) {
      Object.assign(input, { type: 'color', oninput: () => choose(input.value) });
    } else {
      input.setAttribute('list', 'tables');
      input.placeholder = 'none';
      input.onchange = () => choose(input.value);
    }
    input.ariaLabel = name;
    return h(
      'div',
      { className: 'attribute', title: comment },
      h('code', {}, name),
      h('span', {}, bar, input),
      reset,
    );
  }
}
