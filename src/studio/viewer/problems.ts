// The list of problems: a line for each cause, which opens to its rows.
import { plainly } from '../advice';
import { act, button, count, h } from '../dom';
import type { Cause, Problem } from '../rows';
import type { Jump } from './inspector';

interface Actions {
  /** The next of a cause's rows, if there are more to be had. */
  rowsOf: (cause: string, skip: number) => Problem[] | Promise<Problem[]>;
  find: (problem: Problem) => unknown;
  jump: Jump;
}

export function problemItem(problem: Problem, find: Actions['find'], said?: string): HTMLElement {
  const { source_id, layer, message } = problem;
  const row = source_id === null ? `The layer ${layer}` : `Row ${source_id}`;
  const text = message === said ? row : `${row}: ${plainly(message)}`;
  return h(
    'li',
    {},
    button(text, () => find(problem), 'message', 'Find it'),
  );
}

function rowList({ cause, message, problems }: Cause, { rowsOf, find }: Actions): HTMLElement {
  const list = h('ul');
  const load = async () => {
    more.hidden = true;
    const next = await rowsOf(cause, list.childElementCount);
    list.append(...next.map((problem) => problemItem(problem, find, message)));
    more.hidden = !next.length || list.childElementCount >= problems;
  };
  const more = button('More', load, 'link');
  const element = h(
    'details',
    {},
    h('summary', {}, count(problems, 'time').replace(/^1 time$/, 'Once')),
    list,
    more,
  );
  element.addEventListener('toggle', () => act(load), { once: true });
  return element;
}

export function causeItems(causes: Cause[], actions: Actions): HTMLElement[] {
  return causes.map((cause) => {
    const { kind, layer, rule, rule_set, line, message } = cause;
    const place =
      rule && line && button(`${rule}, line ${line}`, () => actions.jump(rule_set, line, layer), 'link');
    const words = h(
      'div',
      'grow',
      h('p', {}, plainly(message), ...(place ? [' · ', place] : [])),
      rowList(cause, actions),
    );
    return h('li', {}, h('span', `badge ${kind}`, kind), words);
  });
}
