// What was picked, and the list of problems.
import { button, count, facts, fill, h, type Child } from '../dom';
import { isDraftName, type Picked, type Problem, type Step } from '../rows';
import type { Viewer } from './viewer';

/** Opens a rule set at a line or, without a rule set, the place where the layer is defined. */
export type Jump = (ruleSet: string | null, line: number, layer: string) => void;

function step(
  { symbol, line, rule, rule_set }: Step,
  layer: string,
  jump: Jump,
  known: boolean,
): HTMLElement {
  const where = rule_set && !isDraftName(rule_set) ? `${rule_set}, line ${line ?? 0}` : `line ${line ?? 0}`;
  const origin: Child[] =
    line && (rule || known)
      ? [` from ${rule ?? 'the layer'} `, button(where, () => jump(rule_set, line, layer), 'link')]
      : [line ? ` named on line ${line}` : ' from the source row'];
  return h('li', {}, h('b', {}, symbol), ...origin);
}

export function showPicked(viewer: Viewer, picked: Picked | undefined, jump: Jump, note?: string): void {
  viewer.mark(picked?.rings);
  viewer.card.hidden = !picked;
  if (!picked) return;
  const swatch = h('span', 'swatch');
  swatch.style.background = picked.color;
  const close = button('×', () => showPicked(viewer, undefined, jump), 'add', 'Close');
  const values = (fields: Record<string, unknown> | null) =>
    Object.entries(fields ?? {}).flatMap(([name, value]): [string, string][] =>
      value === null ? [] : [[name, typeof value === 'string' ? value : JSON.stringify(value)]],
    );
  const [fields, reports] = [values(picked.fields), values(picked.reports)];
  const whole = picked.steps.at(-1)?.iteration === 1;
  fill(
    viewer.card,
    h(
      'header',
      {},
      swatch,
      h('h2', {}, picked.symbol),
      h('small', 'grow', `${picked.area.toFixed(2)} m²`),
      close,
    ),
    h('div', 'tags', ...(picked.tags ?? []).map((tag) => h('code', {}, tag))),
    h('h3', {}, 'Made by'),
    h('ol', 'steps', ...picked.steps.map((each) => step(each, picked.layer, jump, whole))),
    note && h('small', {}, note),
    h(
      'h3',
      {},
      `Row ${picked.source_id ?? ''} of ${isDraftName(picked.layer) ? 'this layer' : picked.layer}`,
    ),
    facts(fields),
    reports.length > 0 && h('h3', {}, 'Reports'),
    facts(reports),
  );
}

export function problemList(viewer: Viewer, problems: Problem[], total: number, jump: Jump): HTMLElement[] {
  const items = problems.map(({ kind, layer, source_id, rule, rule_set, line, message, extent }) => {
    const text = `Row ${source_id ?? '?'}: ${message}`;
    const title = extent ? 'Fly there' : 'This row made no shape to fly to';
    const fly = button(text, () => extent && viewer.flyTo(extent), 'message', title);
    fly.disabled = !extent;
    const place = rule && line && button(`${rule}, line ${line}`, () => jump(rule_set, line, layer), 'link');
    return h('li', {}, h('span', `badge ${kind}`, kind), fly, place || null);
  });
  const more = total - problems.length;
  return more > 0 ? [...items, h('li', {}, h('small', {}, `and ${count(more)} more`))] : items;
}
