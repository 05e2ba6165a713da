-- Every function of the extension and every built-in meets NULL, NaN, infinity, and forged meshes and handles.
-- Any answer or error will do, but for a crash, an internal error or a call that does not end.
SET track_functions = none; -- these calls assert no result, so test/manual/coverage must not count them
\i test/tools/sample.psql
CREATE EXTENSION IF NOT EXISTS postgis_raster;
UPDATE sample.lot SET geom = ST_MakeEnvelope(500000, 0, 500010, 6, 32629);
CALL sample.run($$Lot --> setTexture(@t_arrow) setUV(2, 2) surfaceOptimize() colorVertex('red', y(position(%v)) > 1) addTag('A') Out;$$, trace => true);
SELECT FROM sample.lot, pg3d_set_boundary('sample', 'r', geom), pg3d_create_terrain('sample', 'r', geom, 2), pg3d_set_rules('sample', 'odd', 'Lot --> Out;');
CREATE TABLE sample.trials (statement text, state text, message text);
CREATE PROCEDURE sample.try(statement text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
    RAISE SQLSTATE 'OK000'; -- undoes what it did
EXCEPTION WHEN query_canceled OR OTHERS THEN
    INSERT INTO sample.trials VALUES (statement, SQLSTATE, SQLERRM);
END $$;
CREATE FUNCTION sample.trial(statement text) RETURNS text RETURN format('CALL sample.try(%L)', statement);

CREATE TABLE sample.odd (type regtype, value text);
INSERT INTO sample.odd SELECT type::regtype, unnest(odd) FROM (VALUES
    ('text', ARRAY['', $x$a'"$$\%s;$x$, repeat('é', 300)]),
    ('integer', '{0,-1,2147483647,-2147483648}'), ('bigint', '{0,-1,9223372036854775807,-9223372036854775808}'),
    ('float8', '{NaN,Infinity,-Infinity,1e308,1e-320,0,-1}'), ('boolean', '{true}'),
    ('bytea', ARRAY['', '\xffffffffffffffffffffffff']), ('jsonb', ARRAY['null', '[1]', '1', '{"a": 1e400, "": null}']),
    ('text[]', ARRAY['{}', '{NULL}', '{{a},{b}}']), ('float8[]', ARRAY['{}', '{NULL}', '{NaN,Infinity}', '{{1},{2}}']),
    ('regclass[]', ARRAY['{NULL}', '{sample.lot,sample.lot,1}']),
    ('date', '{infinity,-infinity}'), ('timestamptz', '{infinity,-infinity}'),
    ('int8range', ARRAY['empty', '(,)', '[-9223372036854775808,9223372036854775807)']),
    ('geometry', ARRAY['POLYGON EMPTY', 'POINT(1 1)', 'LINESTRING(0 0,0 0)', 'POLYGON((0 0,1 1,2 2,0 0))', 'GEOMETRYCOLLECTION(POINT EMPTY)',
                       'POLYGON Z((0 0 0,4 0 0,4 0 3,0 0 0))', 'POLYGON((0 0,1e-7 0,0 1e-7,0 0))', 'SRID=998877;POLYGON((0 0,1 0,0 1,0 0))',
                       'SRID=4326;POLYGON((0 0,400 0,0 100,0 0))']
                 || ARRAY(SELECT ST_MakePolygon(ST_MakeLine(ARRAY[ST_Point(0, 0), ST_Point(x, 0), ST_Point(0, 1), ST_Point(0, 0)]))::text
                          FROM unnest('{NaN,Infinity,1e300}'::float8[]) x))) v (type, odd);

-- Sensible arguments, of which each trial spoils one.
CREATE TABLE sample.parameters AS
SELECT p.oid AS function, p.oid::regproc::text AS callee, p.prosrc LIKE 'pg3d\_builtin\_%' AS builtin, a.place,
       coalesce(quote_ident(nullif(a.name, '')) || ' => ', '') AS label, a.place > p.pronargs - p.pronargdefaults AS optional,
       CASE WHEN t.typtype <> 'p' THEN t.oid WHEN a.name = 'terrain' THEN 'raster'::regtype
            WHEN t.typname = 'anyarray' THEN 'text[]'::regtype ELSE 'text'::regtype END::regtype AS type,
       CASE WHEN a.type = 'text'::regtype THEN coalesce('{"project": "sample", "generation": "g", "format": "glb", "part": "shapes", "tool": "raise",
                                                          "uri": "all.glb", "kind": "texture", "query": "TABLE sample.lot"}'::jsonb ->> a.name,
                                                        CASE WHEN a.name <> 'source' THEN 'r' WHEN p.proname ~ 'lsystem|plant' THEN 'F; F = F[+F]F'
                                                             WHEN p.proname ~ 'generat|preview' THEN 'sample.lot' ELSE 'Lot --> A;' END)
            WHEN a.name = 'terrain' THEN ST_AddBand(ST_MakeEmptyRaster(5, 3, 500000, 6, 2, -2, 0, 0, 32629), '32BF'::text, 1)::text
            WHEN t.typname = 'regclass' THEN CASE WHEN p.proname ~ 'heights' THEN 'sample.r' ELSE 'sample.lot' END
            WHEN a.name IN ('at', 'origin') AND t.typcategory = 'A' THEN '{500001,1,0}'
            WHEN t.typname = 'geometry' THEN (SELECT geom::text FROM sample.lot)
            WHEN t.typname = 'pg3d_mesh' THEN (SELECT mesh::text FROM sample.g_shapes WHERE leaf)
            WHEN t.typcategory = 'N' OR t.typnamespace = 'pg3d_core'::regnamespace AND t.typcategory = 'U' THEN '2'
            WHEN t.typcategory = 'B' THEN (a.name = 'replace')::text WHEN t.typname = 'jsonb' OR t.typcategory = 'A' THEN '{}' END AS value
FROM pg_proc p JOIN pg_depend d ON d.objid = p.oid AND d.deptype = 'e' JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'pg3d',
     unnest(p.proargtypes::oid[], p.proargnames[:p.pronargs]) WITH ORDINALITY a (type, name, place) JOIN pg_type t ON t.oid = a.type
WHERE p.prokind = 'f' AND p.proname !~ '_[0-9a-f]{16}$' AND NOT p.proargtypes::oid[] && '{internal,cstring}'::regtype[]::oid[];
UPDATE sample.parameters SET optional = false WHERE label ~ '^"?(source|replace)\M' AND callee ~ 'generate|preview';
UPDATE sample.parameters SET label = '' WHERE builtin;

CREATE VIEW sample.calls AS
SELECT spoilt.builtin, format('SELECT %s(%s)', spoilt.callee, string_agg(
           format('%s%L::%s', p.label, CASE p.place WHEN spoilt.place THEN odd.value ELSE p.value END, p.type), ', ' ORDER BY p.place)) AS statement
FROM sample.parameters spoilt
     CROSS JOIN LATERAL (SELECT value FROM sample.odd WHERE type = spoilt.type AND NOT spoilt.builtin UNION ALL SELECT NULL) odd
     JOIN sample.parameters p ON p.function = spoilt.function AND (NOT p.optional OR p.place = spoilt.place)
GROUP BY spoilt.function, spoilt.callee, spoilt.builtin, spoilt.place, odd.value;

-- Each byte of a mesh is damaged in turn. What still passes for one must be fit for every function.
CREATE FUNCTION sample.use(bytes bytea) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    forged pg3d_mesh := bytes::text;
BEGIN
    PERFORM pg3d_area(forged), pg3d_volume(forged), pg3d_slope(forged), pg3d_azimuth(forged), pg3d_geometry(forged), pg3d_corners(forged);
    UPDATE sample.g_shapes SET mesh = forged;
    PERFORM pg3d_export('sample', 'g', 'glb'), pg3d_footprint(forged);
END $$;

-- Within a rule, a user's function calls each built-in with made-up handles.
CREATE FUNCTION sample.forge(statement text) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN EXECUTE statement; RETURN true; END $$;
SELECT pg3d_set_rules('sample', 'forger', $$Lot --> IF sample.forge(attr('call')) THEN Out ENDIF;$$);
SELECT pg3d_core.extrude('1', 3, 1);

CREATE FUNCTION sample.derivation(successor text, shape geometry) RETURNS text
RETURN format($$SELECT pg3d_set_rules('sample', 'odd', %L); SELECT pg3d_derive('sample', 'odd', %L)$$, 'Lot --> ' || successor || ' Out;', shape);
CREATE VIEW sample.examples AS SELECT DISTINCT role = 'function' AS function,
    CASE role WHEN 'function' THEN 'addTag(text(' || example || '))' ELSE regexp_replace(example, '^\w+ --> ', '') END AS successor
    FROM pg3d_core.builtins WHERE example IS NOT NULL;

-- A project's owner can change its tables, so C may trust no column's type or value.
CREATE PROCEDURE sample.tamper(change text) LANGUAGE plpgsql AS $$
DECLARE
    use text;
BEGIN
    EXECUTE change;
    UPDATE sample.lot SET height = '5';
    FOREACH use IN ARRAY ARRAY[$u$pg3d_refresh('sample', 'kept')$u$, $u$pg3d_generate('sample', 'kept', 'kept', 'sample.lot', replace => true)$u$,
                               $u$pg3d_export('sample', 'kept', 'glb', attributes => '{height}', boundary => 'all')$u$,
                               $u$pg3d_export('sample', 'kept', '3dtiles')$u$] LOOP
        BEGIN
            EXECUTE 'SELECT count(*) FROM ' || use;
            RAISE SQLSTATE 'OK000';
        EXCEPTION WHEN OTHERS THEN
            IF SQLSTATE ~ '^(XX|53)' THEN RAISE; END IF;
        END;
    END LOOP;
END $$;
SELECT pg3d_set_boundary('sample', 'all', ST_Expand(geom, 9)), pg3d_set_model('sample', 'tree', pg3d_plant_model('F', 1)),
       pg3d_set_rules('sample', 'kept', $$Lot --> setTexture(@t_arrow) report('a', attr('height', 1)) IF in(%s, @b_all) THEN A insert(@m_tree) B ENDIF;$$)
FROM sample.lot;
SELECT shapes FROM pg3d_generate('sample', 'kept', 'kept', 'sample.lot');

SET statement_timeout = '120s';
\set ECHO none
SELECT DISTINCT sample.trial(replace(statement, '''glb''', quote_literal(format)))
FROM sample.calls, unnest('{glb,3dtiles,cityjson,obj}'::text[]) format WHERE NOT builtin \gexec
SELECT sample.trial(format($$SELECT pg3d_derive('sample', 'forger', %L, %L)$$, geom, jsonb_build_object('call', statement)))
FROM sample.calls, sample.lot WHERE builtin \gexec
SELECT sample.trial(format('SELECT sample.use(%L)', damaged))
FROM sample.g_shapes, generate_series(0, length(mesh::bytea) - 1) i,
     unnest(ARRAY[set_byte(mesh::bytea, i, 255), set_byte(mesh::bytea, i, get_byte(mesh::bytea, i) # 65), substr(mesh::bytea, 1, i)]) damaged WHERE leaf \gexec
SELECT sample.trial(format('CALL sample.tamper(%L)', format(change, oid::regclass, attname)))
FROM pg_class JOIN pg_attribute ON attrelid = oid AND attnum > 0 AND attlen < 0,
     unnest(ARRAY['ALTER TABLE %s DROP %I, ADD %2$I integer DEFAULT 1', 'UPDATE %s SET %I = NULL']) change
WHERE relnamespace = 'sample'::regnamespace AND relkind = 'r' AND relname ~ '^(pg3d|kept)_(?!polygons|vertices|problems|layers)' \gexec
-- Each number in each example is replaced by extremes, and each operation meets each odd geometry.
SELECT DISTINCT sample.trial(sample.derivation(regexp_replace(successor, '(?<![\w#.])\d+(\.\d+)?(?![\w.])', extreme, 1, n), geom))
FROM sample.examples, sample.lot, generate_series(1, regexp_count(successor, '(?<![\w#.])\d+(\.\d+)?(?![\w.])')) n,
     unnest('{1e300,(0-999999999999999999),0,1e-9,999999999,(1/0)}'::text[]) WITH ORDINALITY e (extreme, place)
WHERE NOT function OR place <= 2 AND n <= 2 \gexec
SELECT format('DO $do$ BEGIN PERFORM pg3d_set_rules(''sample'', ''odd'', %L); END $do$', 'Lot --> ' || successor || ' Out;'),
       string_agg(sample.trial(format('SELECT pg3d_derive(''sample'', ''odd'', ST_SetSRID(%L::geometry, 32629))', value)), ';')
FROM sample.examples, sample.odd
WHERE type = 'geometry'::regtype AND value ~ '^(POINT|LINE|POLYGON(\(| Z))' AND (NOT function OR successor ~ '%s' AND value ~ '^POINT')
GROUP BY successor \gexec
\set ECHO all
SELECT count(*) > 2000 AS tried, count(*) FILTER (WHERE state = 'OK000') > 500 AS answered,
       count(*) FILTER (WHERE message ~ 'does not belong to the rule') > 100 AS "handles refused" FROM sample.trials;
SELECT left(statement, 300), state, message FROM sample.trials WHERE state ~ '^(XX|53|57)';
DROP SCHEMA sample CASCADE;
