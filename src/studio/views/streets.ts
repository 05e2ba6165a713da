// Growing streets in a boundary.
import { dialog, field, h, nameInput, numberInput, select } from '../dom';
import type { Project } from '../project';

export async function growStreets(project: Project, boundary: string): Promise<void> {
  const name = nameInput(boundary);
  const pattern = select([
    ['organic', 'Organic'],
    ['grid', 'Grid'],
    ['radial', 'Radial'],
  ]);
  const [spacing, bearing, seed] = [
    numberInput(90, { min: '20', step: 'any' }),
    numberInput(0, { step: 'any' }),
    numberInput(0),
  ];
  const ground = select([['', 'Level'], ...project.rasterChoices()]);
  const replace = h('input', { type: 'checkbox' });
  const submit = (signal: AbortSignal) => {
    const form = { pattern: pattern.value, spacing: spacing.value, bearing: bearing.value, seed: seed.value };
    const args = {
      name: name.value,
      boundary,
      ...form,
      ground: ground.value || undefined,
      replace: replace.checked,
    };
    return project.call('pg3d_create_streets', args, signal);
  };
  const body = [
    h(
      'p',
      {},
      'This makes two sources: the roads, and the blocks between them, on which houses can be built.',
    ),
    h(
      'div',
      'pairs',
      field('Name', name),
      field('Pattern', pattern),
      field('Spacing (m)', spacing),
      field('Bearing (°)', bearing),
    ),
    h('div', 'pairs', field('Seed', seed), field('Ground', ground, 'Streets keep off steep slopes.')),
    h('label', {}, replace, 'Replace sources of these names'),
  ];
  if (await dialog({ title: `Grow streets in ${boundary}`, body, confirm: 'Grow', submit }))
    await project.openCustomSource(`${name.value}_roads`);
}
