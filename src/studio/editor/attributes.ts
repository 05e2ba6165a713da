// A rule set's attributes as sliders and fields. They set `params`, and leave the text alone.
import { button, count, fill, h, numberInput, select, slider } from '../dom';
import { takesRaster } from '../guess';
import type { Project } from '../project';
import type { Attribute, Params } from '../rows';

type Value = Params[string];

interface Control extends Attribute {
  /** What it is until the user chooses. */
  guess?: Value;
}

/**
 * What the user chose. `instead` is the value in the text at that time: editing that takes the choice back.
 * Free text mostly names a column or a table, so it holds only `on` the table that it was chosen for.
 */
export type Choices = Record<string, { value: Value; instead: Value; on?: string }>;

const COLOUR = /^#[\da-f]{6}$/i;

/** From `range(2, 10)`, or else a comment such as `// 2..10`, or else the value. */
function range(attribute: Attribute, value: number): [number, number, number] {
  const { type, description, minimum, maximum } = attribute;
  const [, from, to] = /(-?\d+(?:\.\d+)?)\s*\.\.\s*(-?\d+(?:\.\d+)?)/.exec(description ?? '') ?? [];
  const decimals = String(value).split('.')[1]?.length ?? 0;
  const reach = value > 0 && value < 1 ? 1 : Math.ceil(Math.abs(value) * 3) || 10;
  const step = attribute.step ?? (type === 'float' ? 10 ** -Math.max(decimals, reach <= 1 ? 2 : 1) : 1);
  if (minimum !== null && maximum !== null) return [minimum, maximum, step];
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
  private attributes: Control[] = [];
  private table = '';
  private columns: string[] = [];

  constructor(
    private readonly project: Project,
    private readonly choices: Choices,
    private readonly changed: () => void,
  ) {}

  get names(): string[] {
    return this.attributes.map(({ name }) => name);
  }

  get params(): Params {
    return Object.fromEntries(
      this.attributes.flatMap((attribute) => {
        const value = this.chosen(attribute);
        return value === undefined || value === attribute.default_value ? [] : [[attribute.name, value]];
      }),
    );
  }

  /** With the guesses, for a copy of the rules. */
  asChoices(): Choices {
    const guessed = this.attributes.flatMap((attribute) => {
      const [value, written] = [this.chosen(attribute), attribute.default_value];
      return value === undefined || written === null
        ? []
        : [[attribute.name, this.choice(attribute, value, written)] as const];
    });
    return Object.fromEntries(guessed);
  }

  private choice({ choices }: Attribute, value: Value, instead: Value): Choices[string] {
    const free = typeof value === 'string' && !choices && !COLOUR.test(value);
    return { value, instead, on: free ? this.table : undefined };
  }

  private chosen({ name, guess }: Control): Value | undefined {
    const choice = Object.hasOwn(this.choices, name) ? this.choices[name] : undefined;
    return choice && (choice.on ?? this.table) === this.table ? choice.value : guess;
  }

  show(
    attributes: Attribute[],
    table: string,
    columns: string[],
    guess: (attribute: Attribute) => Value | undefined,
  ): void {
    const edited = attributes.filter(
      ({ name, default_value }) =>
        Object.hasOwn(this.choices, name) && this.choices[name]?.instead !== default_value,
    );
    for (const { name } of edited) Reflect.deleteProperty(this.choices, name);
    if (edited.length) this.changed();
    const controls = attributes.map((attribute): Control => ({ ...attribute, guess: guess(attribute) }));
    const shown = (list: Control[]) => JSON.stringify(list.map((each) => ({ ...each, line: 0 })));
    if (shown(controls) === shown(this.attributes) && table === this.table) return;
    [this.attributes, this.table, this.columns] = [controls, table, columns];
    this.draw();
  }

  private draw(): void {
    const groups = new Map<string, HTMLElement[]>([['', []]]);
    for (const attribute of this.attributes) {
      if (attribute.default_value === null || attribute.hidden) continue;
      const group = attribute.group_name ?? '';
      groups.set(group, [...(groups.get(group) ?? []), this.line(attribute, attribute.default_value)]);
    }
    const total = [...groups.values()].flat().length;
    const lines = [...groups].flatMap(([group, members]) => [group && h('h4', {}, group), ...members]);
    this.element.hidden = total === 0;
    fill(this.summary, 'Attributes ', h('small', {}, count(total)));
    fill(this.list, ...lines);
  }

  private suggestions(name: string): HTMLDataListElement {
    const { project } = this;
    const tables = takesRaster(name)
      ? project.sources.filter(({ type }) => type === 'Raster')
      : project.vectorSources();
    const values = /field$/i.test(name) ? this.columns : tables.map(({ source }) => source);
    return h('datalist', { id: crypto.randomUUID() }, ...values.map((value) => h('option', { value })));
  }

  private line(attribute: Control, written: Value): HTMLElement {
    const { name, description } = attribute;
    const value = this.chosen(attribute) ?? written;
    const choose = (chosen: Value) => {
      this.choices[name] = this.choice(attribute, chosen, written);
      reset.disabled = chosen === written;
      this.changed();
    };
    const takeBack = () => {
      choose(written);
      this.draw();
    };
    const reset = button('↺', takeBack, 'add', `Back to ${written === '' ? 'none' : String(written)}`);
    reset.disabled = value === written;

    const row = (...controls: (HTMLElement | undefined)[]) =>
      h(
        'div',
        { className: 'attribute', title: description ?? '' },
        h('code', {}, name),
        h('span', {}, ...controls),
        reset,
      );

    if (attribute.choices) {
      const offered = [...new Set([...attribute.choices, written, value])];
      const labels = offered.map((each, i): [string, string] => [
        String(i),
        each === '' ? 'none' : String(each),
      ]);
      const menu = select(labels, String(offered.indexOf(value)), (i) =>
        choose(offered[Number(i)] ?? written),
      );
      menu.ariaLabel = name;
      return row(menu);
    }
    const input =
      typeof value === 'number' ? numberInput(value, { step: 'any' }) : h('input', { value: String(value) });
    let bar: HTMLInputElement | undefined, list: HTMLElement | undefined;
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
    } else if (COLOUR.test(value)) {
      Object.assign(input, { type: 'color', oninput: () => choose(input.value) });
    } else {
      list = this.suggestions(name);
      input.setAttribute('list', list.id);
      input.placeholder = 'none';
      input.onchange = () => choose(input.value);
    }
    input.ariaLabel = name;
    return row(bar, input, list);
  }
}
