// The card that tells of a face or a source row.
import { button, facts, fill, h, type Child } from '../dom';
import { isDraftName, type Fields, type Picked, type Step } from '../rows';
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

function values(fields: Record<string, unknown> | null): [string, string][] {
  return Object.entries(fields ?? {}).flatMap(([name, value]): [string, string][] => {
    const shown = typeof value === 'number' ? Number(value.toPrecision(7)) : value;
    return shown === null ? [] : [[name, typeof shown === 'string' ? shown : JSON.stringify(shown)]];
  });
}

function showCard(viewer: Viewer, title: Child[], ...body: Child[]): void {
  const close = () => {
    viewer.mark();
    viewer.card.hidden = true;
  };
  viewer.card.hidden = false;
  fill(viewer.card, h('header', {}, ...title, button('×', close, 'add', 'Close')), ...body);
}

export function showRow(viewer: Viewer, layer: string, key: string | null, fields: Fields | null): void {
  const gone = !fields && h('small', {}, 'The source has no such row today.');
  if (key !== null)
    showCard(viewer, [h('h2', 'grow', `Row ${key} of ${layer}`)], facts(values(fields)), gone);
}

export function showPicked(viewer: Viewer, picked: Picked | undefined, jump: Jump, note?: string): void {
  viewer.mark(picked?.rings);
  viewer.card.hidden = !picked;
  if (!picked) return;
  const swatch = h('span', 'swatch');
  swatch.style.background = picked.color;
  const reports = values(picked.reports);
  const whole = picked.steps.at(-1)?.iteration === 1;
  showCard(
    viewer,
    [swatch, h('h2', {}, picked.symbol), h('small', 'grow', `${picked.area.toFixed(2)} m²`)],
    h('div', 'tags', ...(picked.tags ?? []).map((tag) => h('code', {}, tag))),
    h('h3', {}, 'Made by'),
    h('ol', 'steps', ...picked.steps.map((each) => step(each, picked.layer, jump, whole))),
    note && h('small', {}, note),
    h('h3', {}, `Row ${picked.source_id ?? ''} of ${picked.layer}`),
    facts(values(picked.fields)),
    reports.length > 0 && h('h3', {}, 'Reports'),
    facts(reports),
  );
}
