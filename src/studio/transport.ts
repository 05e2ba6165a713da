// Calls the extension's public functions through `pg3d studio`. src/client/studio_call.h describes the frames.

export interface Message {
  message: string;
  code?: string;
  detail?: string;
  hint?: string;
}

export class DatabaseError extends Error {
  constructor(readonly fields: Message) {
    super(fields.message);
  }
}

/** The database, or the command itself, cannot be reached. */
export class ConnectionError extends Error {}

export type Arguments = Record<string, unknown>;
/** An export may be too large for a buffer, but each reading of a blob waits for another process. */
export type Content = ArrayBuffer | Blob;
export type Files = Map<string, Content>;

export interface CallOptions {
  signal?: AbortSignal | null;
  notice?: (notice: Message) => void;
}

const MAX_REQUEST_BYTES = 64 << 20;
const MAX_BUFFER_BYTES = 64 << 20;

/** Fires `lost`, with the reason as its detail, and `back`. */
export const connection = new EventTarget();
let lost = false;

function lose(reason: string): never {
  connection.dispatchEvent(new CustomEvent('lost', { detail: reason }));
  if (!lost) void retryUntilBack();
  throw new ConnectionError(reason);
}

async function retryUntilBack(): Promise<void> {
  for (lost = true; lost;) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    lost = await rows('pg3d_projects', {}).then(
      () => false,
      (error: unknown) => error instanceof ConnectionError,
    );
  }
  connection.dispatchEvent(new Event('back'));
}

export async function bytesOf(content: Content): Promise<ArrayBuffer> {
  return content instanceof Blob ? content.arrayBuffer() : content;
}

async function textOf(content: Content): Promise<string> {
  return new TextDecoder().decode(await bytesOf(content));
}

async function* frames(answer: Content): AsyncGenerator<[string, Content]> {
  const length = async (at: number) =>
    new DataView(await bytesOf(answer.slice(at, at + 4))).getUint32(0, true);
  for (let at = 0; at < (answer instanceof Blob ? answer.size : answer.byteLength);) {
    const nameSize = await length(at);
    const name = await textOf(answer.slice(at + 4, at + 4 + nameSize));
    const size = await length(at + 4 + nameSize);
    at += 8 + nameSize + size;
    yield [name, answer.slice(at - size, at)];
  }
}

export async function json<T>(content: Content | undefined): Promise<T | undefined> {
  return content && (JSON.parse(await textOf(content)) as T);
}

async function post(path: string, args: Arguments | null, options: CallOptions): Promise<Files> {
  const body = args && JSON.stringify(args);
  if (body && body.length > MAX_REQUEST_BYTES)
    throw new Error('That is too large to send from the studio; use pg3d load.');
  let response: Response, answer: Content;
  try {
    response = await fetch(path, { method: 'POST', body, signal: options.signal });
    const small = Number(response.headers.get('Content-Length')) < MAX_BUFFER_BYTES;
    answer = await (small ? response.arrayBuffer() : response.blob());
  } catch {
    options.signal?.throwIfAborted();
    lose('pg3d studio has stopped. Start it again, and open its new address.');
  }
  if (response.status === 403) lose('pg3d studio was started again. Open its new address.');
  if (response.headers.get('Content-Type') !== 'application/octet-stream')
    throw new Error(await textOf(answer));

  const files: Files = new Map();
  for await (const [name, content] of frames(answer)) {
    if (name !== ':error' && name !== ':notice') {
      const earlier = files.get(name);
      files.set(name, earlier ? new Blob([earlier, content]) : content);
      continue;
    }
    const fields = JSON.parse(await textOf(content)) as Message;
    if (name === ':notice') options.notice?.(fields);
    else if (response.status === 503)
      lose(`The database cannot be reached: ${fields.message.split('\n')[0] ?? ''}`);
    else throw new DatabaseError(fields);
  }
  options.signal?.throwIfAborted();
  return files;
}

/** A function's rows or, with `null` for arguments, a view's. Aborting cancels the query. */
export async function rows<Row>(
  name: string,
  args: Arguments | null,
  options: CallOptions = {},
): Promise<Row[]> {
  return (await json<Row[]>((await post(`rows/${name}`, args, options)).get(':rows'))) ?? [];
}

export async function row<Row>(name: string, args: Arguments, options: CallOptions = {}): Promise<Row> {
  const [first] = await rows<Row>(name, args, options);
  if (first === undefined) throw new Error(`${name} returned nothing`);
  return first;
}

/** For functions whose rows are a path and its content. */
export function files(name: string, args: Arguments, options: CallOptions = {}): Promise<Files> {
  return post(`files/${name}`, args, options);
}

/** Undefined if the database refuses the call. */
export function unlessRefused<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (error instanceof DatabaseError) return undefined;
    throw error;
  });
}

/** The warning that counts a generation's problems is left out, since those are listed. */
export function isWarning({ code = '' }: Message): boolean {
  return code.startsWith('01') && code !== '01P3D';
}

export function isAbort(error: unknown): boolean {
  return error instanceof DOMException && error.name === 'AbortError';
}

/** Lets only the latest of a series of calls run. */
export class Latest {
  private controller = new AbortController();

  constructor(private readonly until: AbortSignal) {}

  next(): AbortSignal {
    this.controller.abort();
    this.controller = new AbortController();
    return AbortSignal.any([this.controller.signal, this.until]);
  }
}
