// Elements and controls. Strings only ever become text nodes.
import { plainHint, plainly } from './advice';
import { ConnectionError, DatabaseError, isAbort, isWarning, type Message } from './transport';

export type Child = Node | string | false | null | undefined;
type Tags = HTMLElementTagNameMap;

export function h<Tag extends keyof Tags>(
  tag: Tag,
  properties: string | Partial<Tags[Tag]> = {},
  ...children: Child[]
): Tags[Tag] {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === 'string' ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function explain(error: unknown): string {
  if (error instanceof DatabaseError)
    return [plainly(error.message), error.fields.detail?.trim(), plainHint(error.fields.hint)]
      .filter(Boolean)
      .join('\n');
  return error instanceof Error ? error.message : String(error);
}

export const toasts = h('div', { className: 'toasts', role: 'status' });

export function toast(text: string, kind: 'note' | 'error' = 'note'): void {
  const element = h('div', { className: `toast ${kind}`, onclick: () => element.remove() }, text);
  toasts.append(element);
  setTimeout(() => element.remove(), kind === 'error' ? 15000 : 4000);
}

export function warn(notice: Message): void {
  if (isWarning(notice)) toast(plainly(notice.message), 'error');
}

/** Runs an action and shows its failure. A lost connection has a banner of its own. */
export function act(action: () => unknown): void {
  void (async () => {
    try {
      await action();
    } catch (error) {
      if (!isAbort(error) && !(error instanceof ConnectionError)) toast(explain(error), 'error');
    }
  })();
}

export function button(label: string, action: () => unknown, className = '', title = ''): HTMLButtonElement {
  return h('button', { type: 'button', className, title, onclick: () => act(action) }, label);
}

export function toggle(label: string, on: boolean, change: (on: boolean) => void): HTMLButtonElement {
  const element = button(label, () => {
    element.ariaPressed = String(element.ariaPressed !== 'true');
    change(element.ariaPressed === 'true');
  });
  element.ariaPressed = String(on);
  return element;
}

export type Choice = [value: string, label: string];

export function select(
  choices: Choice[],
  value = '',
  change?: (value: string) => unknown,
): HTMLSelectElement {
  const options = choices.map(([each, label]) =>
    h('option', { value: each, selected: each === value }, label),
  );
  const element = h('select', { onchange: () => act(() => change?.(element.value)) }, ...options);
  return element;
}

export function slider(
  [min, max, step]: [number, number, number],
  value: number,
  change: (value: number) => void,
): HTMLInputElement {
  const element = h('input', {
    type: 'range',
    min: `${min}`,
    max: `${max}`,
    step: `${step}`,
    value: `${value}`,
  });
  element.oninput = () => change(element.valueAsNumber);
  return element;
}

export function numberInput(value: number, properties: Partial<HTMLInputElement> = {}): HTMLInputElement {
  return h('input', { type: 'number', required: true, value: `${value}`, ...properties });
}

export function field(label: string, control: HTMLElement, note = ''): HTMLLabelElement {
  control.ariaLabel = label;
  return h('label', 'field', h('span', {}, label), control, note && h('small', {}, note));
}

export function facts(pairs: [string, Child][]): HTMLElement {
  return h('dl', 'facts', ...pairs.flatMap(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]));
}

export function heading(kind: string, name: string, ...actions: Child[]): HTMLElement {
  const title = h('h1', { title: name }, name);
  return h('header', 'heading', h('div', 'title', h('span', 'kind', kind), title), ...actions);
}

export function count(number: number | null, noun?: string): string {
  const digits = Math.round(number ?? 0).toLocaleString('en');
  return noun ? `${digits} ${noun}${number === 1 ? '' : 's'}` : digits;
}

/** To three figures, or to the nearest whole number if that has more. */
export function amount(number: number): string {
  return Math.abs(number) < 100
    ? number.toLocaleString('en', { maximumSignificantDigits: 3 })
    : count(number);
}

/** Acts once the calls pause. If it is `eager`, a call that ends a pause does not wait for the next. */
export function debounced(milliseconds: number, action: () => unknown, eager = false): () => void {
  let [timer, called] = [0, -Infinity];
  return () => {
    const rested = performance.now() - called > milliseconds;
    called = performance.now();
    clearTimeout(timer);
    if (eager && rested) queueMicrotask(() => act(action));
    else timer = window.setTimeout(() => act(action), milliseconds);
  };
}

interface DialogOptions {
  title: string;
  body: Child[];
  confirm: string;
  className?: string;
  /** The dialog stays, with the reason, if this fails. Cancel aborts the signal. */
  submit?: (signal: AbortSignal) => unknown;
  /** There is nothing to ask, so it only shows progress. */
  atOnce?: boolean;
}

/** Resolves to whether it was confirmed. */
export function dialog({
  title,
  body,
  confirm,
  className = '',
  submit,
  atOnce,
}: DialogOptions): Promise<boolean> {
  const controller = new AbortController();
  const failure = h('p', { className: 'failure', role: 'alert' });
  const go = h('button', 'primary', confirm);
  const controls = h('fieldset', {}, ...body);
  const cancel = button('Cancel', () => element.close());
  const form = h('form', {}, h('h2', {}, title), controls, failure, h('footer', {}, cancel, go));
  const element = h('dialog', { className, ariaLabel: title }, form);
  const run = async () => {
    go.disabled = controls.disabled = true;
    fill(failure);
    try {
      await submit?.(controller.signal);
      element.close('done');
    } catch (error) {
      fill(failure, explain(error));
    }
    go.disabled = controls.disabled = false;
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    void run();
  };
  document.body.append(element);
  element.showModal();
  if (atOnce) void run();
  return new Promise((resolve) => {
    element.onclose = () => {
      controller.abort();
      element.remove();
      resolve(element.returnValue === 'done');
    };
  });
}

export function nameInput(value = ''): HTMLInputElement {
  return h('input', { value, required: true, maxLength: 48, spellcheck: false, autofocus: true });
}
