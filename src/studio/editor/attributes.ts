// A rule set's attributes as sliders and fields. They set `params`, and leave the text alone.
import { button, count, fill, h, numberInput, select, slider } from '../dom';
import type { Project } from '../project';
import type { Attribute, Params } from '../rows';

type Value = Params[string];

interface Control extends Attribute {
  /** What it is until the user chooses. */
  guess?: Value;
}

/** What the user chose, and the value in the text at that time: editing that takes the choice back. */
export type Choices = Record<string, { value: Value; instead: Value }>;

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
        return value === undefined || value === attribute.default_value ? [] : [[attribute.name, value]];
      }),
    );
  }

  get values(): Params {
    return {
      ...Object.fromEntries(this.attributes.map(({ name, default_value }) => [name, default_value ?? ''])),
      ...this.params,
    };
  }

  private chosen({ name, default_value, guess }: Control): Value | undefined {
    const choice = Object.hasOwn(this.choices, name) ? this.choices[name] : undefined;
    return choice?.instead === default_value ? choice.value : guess;
  }

  show(attributes: Attribute[]): void {
    const controls = attributes.map((attribute): Control => {
      const { name, default_value, hidden, choices } = attribute;
      const free = default_value !== null && !hidden && !choices;
      return { ...attribute, guess: free ? this.guess(name, default_value) : undefined };
    });
    const shown = (list: Control[]) => JSON.stringify(list.map((each) => ({ ...each, line: 0 })));
    if (shown(controls) === shown(this.attributes)) return;
    this.attributes = controls;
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
    const tables = this.project.sources.map(({ source }) => h('option', { value: source }));
    this.element.hidden = total === 0;
    fill(this.summary, 'Attributes ', h('small', {}, count(total)));
    fill(this.list, ...lines, h('datalist', { id: 'tables' }, ...tables));
  }

  private line(attribute: Control, written: Value): HTMLElement {
    const { name, description } = attribute;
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
    return row(bar, input);
  }
}
