// The rules that a generation was made with, which may have changed since.
import { dialog, h } from '../dom';
import { saveText } from '../editor/document';
import { showText } from '../editor/editor';
import { ruleColours } from '../editor/language';
import type { Place, Project } from '../project';
import { boxText, isDraftName, type Generation, type Picked, type Step } from '../rows';
import { row, unlessRefused } from '../transport';
import type { Hit } from '../viewer/viewer';
import { pickAgain } from './preview';

/** Opens the editor if that has the text that made the generation, and else shows that text. */
export async function openAsItWas(project: Project, generation: string, place: Place): Promise<void> {
  const { name, line } = place;
  const stored = await row<Generation>('pg3d_get_generation', { project: project.name, generation });
  const text =
    place.kind === 'rules' && (stored.rule_sources?.[name] ?? stored.rule_sources?.[`import ${name}`]);
  if (!text || !(stored.changed_rules.includes(name) || project.memory.draft(place))) {
    project.open(place);
    return;
  }
  await project.reload();
  const gone = !project.part(place);
  const words = `${name} has been ${gone ? 'deleted' : 'edited'} since ${generation} was generated. This is its text then.`;
  const options = {
    title: `${name}, as it was`,
    confirm: gone ? 'Restore it' : 'Open today’s',
    className: 'wide',
    submit: () => gone && saveText(project, place, text, null),
  };
  if (
    await showText(text, ruleColours, (view) => dialog({ ...options, body: [h('p', {}, words), view] }), line)
  )
    await project.reloadAndOpen({ kind: 'rules', name });
}

/** Derives the picked row again from the recorded rules, this time with its tree. Undefined if that may differ. */
export async function retrace(
  project: Project,
  stored: Generation,
  picked: Picked,
  hit: Hit,
  signal: AbortSignal,
): Promise<Step[] | undefined> {
  const { rules, source, layers, start, key, geom, z_unit, seed, max_iterations, params } = stored.arguments;
  if (!picked.bounds || stored.changed_rules.some((name) => name !== rules)) return undefined;
  const [west, south, east, north] = picked.bounds;
  const boundary = boxText(stored.srid, [west - 1, south - 1, east + 1, north + 1]);
  const recipe = { rules, source, layers, start, key, geom, z_unit, seed, max_iterations, params, boundary };
  const draft = { ...recipe, draft: stored.rule_sources?.[rules], srid: stored.srid || undefined };
  const again = await unlessRefused(pickAgain(project, draft, hit, signal));
  const same =
    again?.symbol === picked.symbol && JSON.stringify(again.rings) === JSON.stringify(picked.rings);
  return same
    ? again.steps.map((step) => (isDraftName(step.rule_set) ? { ...step, rule_set: rules } : step))
    : undefined;
}
