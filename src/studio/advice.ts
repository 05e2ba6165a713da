// The server advises those who write SQL. These put its advice in the words of the studio's controls.

const WORDINGS: [RegExp, string][] = [
  [/pass params => '\{"(\w+)"[^}]*\}'( or '[^']*')?/g, 'set the attribute $1'],
  [/params => '\{"(\w+)"[^}]*\}'/g, 'the attribute $1'],
  [/^Pass replace => true to replace it\./, 'Choose another name, or tick “Replace”.'],
  [/^Pass existing => .*/, 'Choose another name, or tick “Replace”.'],
  [/^Name a table with source => .*/, 'Choose a table to build on, or tick a layer.'],
  [/^Run CREATE EXTENSION postgis_raster\./, 'Have the extension postgis_raster added to this database.'],
  [/, with replace => true/g, ''],
  [/srid => (\d+)/g, 'SRID $1'],
  [/trace => true/g, '“Keep every iteration”'],
  [/it with pg3d_set_\w+/g, 'it with + in the tree'],
  [/(call |Use )?pg3d_refresh\b/g, '$1“Refresh…”'],
  // A preview's own rule set is gone by now, so its name would only puzzle.
  [/"?pg3d_preview_\d+"?/g, 'this text'],
];

export function plainly(message: string): string {
  return WORDINGS.reduce((text, [sql, words]) => text.replace(sql, words), message);
}

/** Nothing, if there is no way to follow it here. */
export function plainHint(hint = ''): string {
  const plain = plainly(hint);
  return /=>|\bpg3d_\w/.test(plain) ? '' : plain;
}
