-- Each example of docs/cga.md does what the page says, and the lot left alone does not.
\set ECHO none
\i test/tools/sample.psql
\i test/tools/surroundings.psql
\set page `cat docs/cga.md`
\set ECHO all
CREATE TABLE sample.ways AS
SELECT cell[1] AS operation, cell[2] AS example, cell[3] AS claim
FROM regexp_matches(split_part(:'page', '## Making', 2), '^\| `([^`]+)`[^|\n]*\| `([^`]+)` \| ([^|\n]+) \|$', 'gn') cell;
SELECT count(*) AS equivalents, (SELECT count(*) FROM regexp_matches(split_part(:'page', '## Without', 2), '^\| `', 'gn')) AS others
FROM sample.ways;

-- Only an example with neighbours needs a generation, which is slower.
CREATE FUNCTION sample.holds(example text, claim text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    rules text = sample.rules(format('INLINE %s ENDINLINE first := firstPolygon(%%s) box := scope(%%s) IF %s THEN Yes ENDIF',
                                     example, btrim(claim, '`'))) || 'height := 0;';
BEGIN
    IF claim !~ '^`[^`]*`$' THEN
        CALL sample.run(sample.rules(example));
        RETURN EXISTS (SELECT FROM sample.g_features WHERE reports::text ~ substring(claim FROM '`([^`]*)`$'));
    ELSIF rules ~ 'layer' THEN
        CALL sample.run(rules);
        RETURN EXISTS (SELECT FROM sample.g_shapes WHERE symbol = 'Yes');
    END IF;
    PERFORM pg3d_set_rules('sample', 'r', rules);
    RETURN EXISTS (SELECT FROM sample.lot, pg3d_derive('sample', 'r', lot.geom) WHERE symbol = 'Yes');
END $$;
SELECT operation, done, undone
FROM sample.ways, sample.holds(example, claim) done, sample.holds('move()', claim) undone
WHERE operation <> 'print' AND (NOT done OR undone);
SELECT example FROM sample.ways WHERE operation = 'print' \gset
SET client_min_messages = warning;
CALL sample.run(sample.rules(:'example'));
DROP SCHEMA sample CASCADE;
