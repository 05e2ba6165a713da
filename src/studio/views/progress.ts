// Following a long call on a generation.
import { fill, h, warn } from '../dom';
import { row, rows, type Arguments } from '../transport';

const PHASES: Record<string, string | undefined> = { context: 'Looking at neighbours', deriving: 'Building' };

interface Progress {
  generation: string;
  phase: string;
  rows_done: number;
  rows_total: number | null;
}

/** Runs a long call on a generation, showing pg3d_progress in `meter`. Leaving the page would cancel it. */
export async function watched<Row>(
  meter: HTMLElement,
  name: string,
  args: Arguments & { project: string; generation: string },
  signal: AbortSignal,
): Promise<Row> {
  // The view has the name in ASCII, and perhaps cut short.
  const bytes = new TextEncoder().encode(`${args.project}.${args.generation}`);
  const title = String.fromCharCode(...bytes.map((byte) => (byte < 32 || byte > 126 ? 63 : byte)));
  const [bar, label, ended] = [h('progress'), h('small', {}, 'Starting'), new AbortController()];
  const follow = async () => {
    const all = await rows<Progress>('pg3d_progress', null, { signal: ended.signal });
    const own = all.find(
      ({ generation }) => generation === title || (generation.length > 25 && title.startsWith(generation)),
    );
    if (own) {
      const { phase, rows_done: done, rows_total: total } = own;
      if (total && phase !== 'indexing') Object.assign(bar, { max: total, value: done });
      else bar.removeAttribute('value');
      // The server's rows include those that are only context, so a share says more than their number.
      const share = total && phase !== 'indexing' ? ` ${Math.floor((100 * done) / total)}%` : '…';
      fill(label, (PHASES[phase] ?? phase.charAt(0).toUpperCase() + phase.slice(1)) + share);
    }
    setTimeout(() => void follow().catch(() => undefined), 250);
  };
  fill(meter, bar, label);
  addEventListener('beforeunload', (event) => event.preventDefault(), { signal: ended.signal });
  follow().catch(() => undefined);
  try {
    return await row<Row>(name, args, { signal, notice: warn });
  } finally {
    ended.abort();
    fill(meter);
  }
}
