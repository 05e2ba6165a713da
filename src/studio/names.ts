// How rules name things.

export type NamedKind = 'texture' | 'model' | 'boundary';

export function isNamedKind(kind: string): kind is NamedKind {
  return ['texture', 'model', 'boundary'].includes(kind);
}

export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** The nearest name that can follow an @: `roof m²` gives `roof_m2`. The scanner has no letters from U+2000 to U+2BFF. */
export function usableName(name: string): string {
  return name
    .normalize('NFKC')
    .trim()
    .replace(/(?:[^\p{L}\p{M}\p{Nd}_]|[\u2000-\u2bff\u3000-\u303f])+/gu, '_');
}

/** A part that was named elsewhere may need quotes. */
export function reference(kind: NamedKind, name: string): string {
  if (usableName(name) === name) return `@${kind.charAt(0)}_${name}`;
  return kind === 'boundary' ? `boundary(${quoted(name)})` : quoted(name);
}
