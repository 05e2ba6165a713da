// The rows that a preview is made of, and choosing them on a plan.
import { act, dialog, field, numberInput } from '../dom';
import { describe, Plan } from '../plan';
import type { Project } from '../project';
import type { Shape, Source } from '../rows';
import type { Settings } from '../setup';
import { Latest, row, rows } from '../transport';

export type Sample = NonNullable<Settings['sample']>;

/** A spot that was picked on one source may be far from another's rows. */
export function sampleOf(project: Project, source: Source | undefined, { sample }: Settings): Sample {
  const id = source ? project.sourceId(source) : '';
  return { source: id, near: sample?.source === id ? sample.near : null, rows: sample?.rows ?? 50 };
}

export async function sampleArea(
  source: Source,
  { near, rows }: Sample,
  signal: AbortSignal,
): Promise<string> {
  const args = { source: source.source, geom: source.geom, rows, near };
  const { area } = await row<{ area: string | null }>('pg3d_sample_area', args, { signal });
  if (!area) throw new Error(`${source.source} has no geometry to preview on.`);
  return area;
}

export async function chooseSample(source: Source, earlier: Sample): Promise<Sample | undefined> {
  const open = new AbortController();
  const plan = new Plan(source, await describe(source), open.signal);
  const sample = { ...earlier };
  const outlining = new Latest(open.signal);
  const outline = async () => {
    const signal = outlining.next();
    const geom = await sampleArea(source, sample, signal);
    plan.overlay = (await rows<{ shape: Shape }>('pg3d_drawing', { geom }, { signal })).map(
      ({ shape }) => shape,
    );
    plan.draw();
  };
  const size = numberInput(sample.rows, { min: '1', max: '5000' });
  size.onchange = () => {
    if (size.checkValidity()) sample.rows = size.valueAsNumber;
    act(outline);
  };
  plan.onClick = ([x, y]) => {
    sample.near = `SRID=${plan.facts.srid};POINT(${x} ${y})`;
    act(outline);
  };
  act(outline);
  const body = [plan.element, field('Rows', size, 'Click on the plan to move the sample.')];
  const chosen = await dialog({
    title: 'Where to preview',
    body,
    confirm: 'Preview here',
    className: 'wide',
  });
  open.abort();
  return chosen ? sample : undefined;
}
