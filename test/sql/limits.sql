-- Each limit of docs/limits.md: the call works at it, and is refused one past it.
\i test/tools/sample.psql
CREATE EXTENSION IF NOT EXISTS postgis_raster;
CREATE FUNCTION sample.answer(call text, n integer) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'SELECT count(*) FROM ' || call USING n;
    RAISE 'works'; -- undoes what it did
EXCEPTION WHEN OTHERS THEN
    RETURN regexp_replace(SQLERRM, '^("r", line \d+, column \d+|row 1 of [^:]*): ', '');
END $$;
CREATE FUNCTION sample.limit(call text, most integer, past integer = NULL) RETURNS text
RETURN sample.answer(call, most) || '; then: ' || sample.answer(call, coalesce(past, most + 1));

CREATE FUNCTION sample.build(rules text, outline geometry = ST_MakeEnvelope(0, 0, 1000, 1000)) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE sample.lot SET geom = outline;
    PERFORM pg3d_set_rules('sample', 'r', rules);
    PERFORM pg3d_generate('sample', 'g', 'r', 'sample.lot', store => 'shapes', on_problem => 'error');
END $$;
CREATE FUNCTION sample.list(pattern text, count integer, glue text = '') RETURNS text
RETURN (SELECT string_agg(format(pattern, i, i + 1), glue ORDER BY i) FROM generate_series(1, count) i);
CREATE FUNCTION sample.line(points integer) RETURNS geometry RETURN ST_Segmentize(ST_MakeLine(ST_Point(0, 0), ST_Point(points - 1, 0)), 1);
-- It crosses itself points * (turns - 1) times.
CREATE FUNCTION sample.ring(points integer, turns integer = 1) RETURNS geometry RETURN (
    SELECT ST_MakePolygon(ST_MakeLine(ST_Point(1000 * cos(a), 1000 * sin(a)) ORDER BY i))
    FROM generate_series(0, points) i, LATERAL (SELECT 2 * pi() * turns * (i % points) / points) v (a));
\pset format unaligned
\pset tuples_only

-- Rule text
SELECT sample.limit($$sample.build(rpad('Lot --> A; //', $1, 'x'))$$, 1048576);
SELECT sample.limit($$sample.build('Lot --> extrude(1' || repeat(' + 1', $1) || ') A;')$$, 499);
SELECT sample.limit($$sample.build('Lot --> ' || repeat('IF true THEN ', $1) || 'A' || repeat(' ENDIF', $1) || ';')$$, 490, 500);
SELECT sample.limit($$sample.build('Lot --> ' || repeat('STOC 100% ', $1) || 'A' || repeat(' ENDSTOC', $1) || ';')$$, 490, 500);
SELECT sample.limit($$sample.build(sample.list('a%s := @a%s;', $1) || format('a%s := 1; Lot --> extrude(@a1) A;', $1 + 1))$$, 990, 1001);
SELECT sample.limit($$sample.build(format('Lot --> A(%s); A(%s) --> B;', sample.list('%s', $1, ','), sample.list('p%s float', $1, ',')))$$, 12);
SELECT sample.limit($$sample.build('Lot --> B;' || (SELECT string_agg(format('A(%s) --> B;', p), '') FROM (
    SELECT format('a %s, b %s, c %s', a, b, c) FROM (SELECT '{float,text,boolean,rgba,scope}'::text[]) v (t), unnest(t) a, unnest(t) b, unnest(t) c LIMIT $1) o (p)))$$, 100);
SELECT sample.limit($$sample.build('Lot --> ' || sample.list('v%s := 1 ', $1) || 'A;')$$, 1000);
SELECT count(pg3d_set_rules('sample', 'i' || i, format('a%s := 1;', i))) FROM generate_series(1, 101) i;
SELECT sample.limit($$sample.build(sample.list('import ''i%s'';', $1) || 'Lot --> A;')$$, 100);
SELECT sample.limit($$sample.build('Lot --> t := ''x''' || repeat(' t := t || t', $1) || ' extrude(length(t)) A;')$$, 20);
SELECT sample.limit($$sample.build(format('down(n integer) integer := IF n > 1 THEN down(n - 1) ELSE 1 ENDIF; Lot --> extrude(down(%s)) A;', $1))$$, 200);
SELECT sample.limit($$sample.build(format('Lot --> extrude(length(series(1, %s))) A;', $1))$$, 100000);
SELECT count(*) FROM pg3d_check(repeat('A --> ?;', 500));

-- One source row
SELECT sample.limit($$sample.build(format('Lot --> repeatX(1) { true %%each : Row } %s; Row --> repeatY(1000 / 999) { true %%each : Gone }; Gone --> NIL;',
    repeat('Gone ', $1 - 1000000)))$$, 1000000);
SELECT sample.limit($$sample.build(format('Lot --> IF iterationLevel(%%s) < %s THEN Lot ENDIF;', $1))$$, 250000);
SELECT sample.limit($$sample.build('Lot --> ' || repeat('A ', $1) || ';', sample.ring(50000))$$, 4, 200);
SELECT sample.limit($$sample.build('Lot --> ' || repeat('extrude(1) ', $1) || 'NIL;')$$, 6, 12);
SELECT sample.limit($$sample.build(format('Lot --> n := iterationLevel(%%s) IF n <= %s THEN addTag(text(n)) Lot ENDIF;', $1))$$, 1000);
SELECT sample.limit($$sample.build(format('Lot --> n := iterationLevel(%%s) IF n <= %s THEN report(text(n), 1) Lot ENDIF;', $1))$$, 1000);
SELECT sample.limit($$sample.build(format('Lot --> IF iterationLevel(%%s) < %s AND existsAny(''Lot'') THEN Lot ENDIF;', $1))$$, 500);
SELECT sample.limit($$sample.build(format('Lot --> In(%s); In(n integer) --> IF n > 0 THEN INLINE In(n - 1) ENDINLINE A ENDIF;', $1))$$, 100);
SELECT sample.limit($$sample.build('Lot --> ' || sample.list('reportShape(''v%s'', 1) ', $1) || 'A;')$$, 100);
SELECT sample.limit($$sample.build('Lot --> ' || repeat('newObject(''BuildingPart'') ', $1) || 'A;')$$, 32);
SELECT sample.limit($$sample.build(format('Lot --> repeatX(1000 / %s) NIL;', $1))$$, 300000, 1000001);
SELECT sample.limit($$sample.build(format('Lot --> scatter(%s) NIL;', $1))$$, 10000, 1000001);
SELECT sample.limit($$sample.build(format('Lot --> subdivide(1e6 / %s) NIL;', $1))$$, 10000, 2000000);
SELECT sample.limit($$sample.build(format('Lot --> cylinder(1, 1, %s) A;', $1))$$, 360);
SELECT sample.limit($$sample.build(format('Lot --> translate(0, 0, %s) A;', $1))$$, 999999999, 1000000001);

-- Source geometry
SELECT sample.limit($$sample.build('Lot --> NIL;', sample.line($1))$$, 1000000);
SELECT sample.limit($$pg3d_footprint(sample.ring($1, 11))$$, 1000, 1002);
SELECT sample.limit($$sample.build('Lot --> NIL;', (repeat('GEOMETRYCOLLECTION(', $1) || 'POINT(999 999)' || repeat(')', $1))::geometry)$$, 32);
SELECT sample.limit($$sample.build('Lot --> offset(0.1) A;', sample.ring($1))$$, 2000, 20001);
SELECT sample.limit($$sample.build('Lot --> roofHip(30) A;', sample.ring($1))$$, 1000, 100001);

-- Crossing strips, four times for each pair.
SELECT sample.limit($$sample.build('Lot --> NIL;', (SELECT ST_Collect(strip) FROM generate_series(1, $1) i,
    unnest(ARRAY[ST_MakeEnvelope(i * 2, 0, i * 2 + 1, 999), ST_MakeEnvelope(0, i * 2, 999, i * 2 + 1)]) strip))$$, 190, 200);

-- Textures and models
CREATE FUNCTION sample.png(width integer, bytes integer = 1000) RETURNS bytea RETURN (
    SELECT overlay(image PLACING int4send(width) FROM 17) || convert_to(repeat('x', bytes - length(image)), 'SQL_ASCII') FROM sample.pg3d_textures WHERE name = 'arrow');
SELECT sample.limit($$pg3d_set_texture('sample', 't', sample.png($1))$$, 16384);
SELECT sample.limit($$pg3d_set_texture('sample', 't', sample.png(64, $1))$$, 67108864);
CREATE FUNCTION sample.chunk(type text, data bytea) RETURNS bytea RETURN (
    SELECT string_agg(substr(int4send(length(data)), i, 1), '' ORDER BY i DESC) || type::bytea || data FROM generate_series(1, 4) i);
-- One triangle, over and over, under a chain of nodes.
CREATE FUNCTION sample.glb(triangles integer = 1, levels integer = 1, json_bytes integer = 10000, bytes integer = 3000000) RETURNS bytea RETURN
    '\x676c54460200000000000000'::bytea || sample.chunk('JSON', rpad(format($${"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [%s {"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}], "buffers": [{"byteLength": 2000000}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 0, "byteOffset": 36, "byteLength": %2$s}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3},
                      {"bufferView": 1, "componentType": 5121, "type": "SCALAR", "count": %2$s}]}$$,
        (SELECT string_agg(format('{"children": [%s]},', i), '') FROM generate_series(1, levels - 1) i), triangles * 3), json_bytes)::bytea)
    || sample.chunk('BIN\000', decode(rpad('', 24, '0') || rpad('0000803f', 24, '0') || rpad('000000000000803f', 24, '0') || repeat('000102', triangles), 'hex')
                               || convert_to(repeat('x', bytes - json_bytes - triangles * 3 - 64), 'SQL_ASCII'));
SELECT sample.limit($$pg3d_set_model('sample', 'm', sample.glb(triangles => $1))$$, 500000);
SELECT sample.limit($$pg3d_set_model('sample', 'm', sample.glb(levels => $1))$$, 100);
SELECT sample.limit($$pg3d_set_model('sample', 'm', sample.glb(json_bytes => $1, bytes => 9000000))$$, 8388608);
SELECT sample.limit($$pg3d_set_model('sample', 'm', sample.glb(bytes => $1))$$, 67108864);
SELECT sample.answer($$pg3d_set_model('sample', 'm', '\x676c54460200000000000000'::bytea || sample.chunk('JSON', repeat('[', $1)::bytea))$$, 1000000);

-- Terrain, plants, cracks and patterns
CREATE TABLE sample.hill AS SELECT pg3d_terrain(ST_MakeEnvelope(0, 0, 8, 8), 1) AS hill;
SELECT sample.limit($$pg3d_terrain(ST_MakeEnvelope(0, 0, $1, 1), 1)$$, 65000, 65536);
SELECT sample.limit($$pg3d_terrain(ST_MakeEnvelope(0, 0, $1, $1), 1)$$, 500, 10001);
SELECT sample.limit($$pg3d_terrain(ST_MakeEnvelope(0, 0, 999, 999), 50,
    control => (SELECT ST_Collect(ST_MakePoint(i % 32 * 30, i / 32 * 30, i % 7)) FROM generate_series(1, $1) i))$$, 1000);
SELECT sample.limit($$sample.hill, pg3d_smooth(hill, passes => $1)$$, 100000);
SELECT sample.limit($$sample.hill, pg3d_erode_peaks(hill, $1)$$, 100000);
SELECT sample.limit($$sample.hill, pg3d_erode(hill, $1)$$, 100);
SELECT sample.limit($$sample.build(format('Lot --> terrain(1000 / %s) NIL;', $1))$$, 100, 2001);
SELECT sample.limit($$pg3d_lsystem_word('A; A = AB', $1)$$, 64);
SELECT sample.limit($$pg3d_lsystem_word('A; A = AAAAAAAAAA', $1)$$, 7);
SELECT sample.limit($$pg3d_lsystem(repeat('F+', $1), 0)$$, 1000000);
SELECT sample.limit($$pg3d_lsystem(repeat('[', $1) || 'F' || repeat(']', $1), 0)$$, 1000000);
SELECT sample.limit($$pg3d_plant(repeat('F+', $1), 0, foliage => 'none')$$, 49000, 50001);
SELECT sample.limit($$pg3d_cracks(ST_MakeEnvelope(0, 0, 1, 1), rows => $1, iterations => 1)$$, 64);
SELECT sample.limit($$pg3d_cracks(ST_MakeEnvelope(0, 0, 1, 1), rows => 3, columns => 3, iterations => $1)$$, 1000);
SELECT sample.limit($$pg3d_cracks(ST_MakeEnvelope(0, 0, 1, 1), rows => 64, columns => 64, step => 1.0 / $1, kill_distance => 0.001, iterations => 1000)$$, 30, 1000);
SELECT sample.limit($$pg3d_pattern(size => 8, cells => 32, iterations => 1, kernel => array_fill(1.0, ARRAY[$1, $1]))$$, 15, 17);
SELECT sample.limit($$pg3d_noise_texture($1, octaves => 1)$$, 2048);
SELECT sample.limit($$pg3d_noise_texture(8, octaves => $1)$$, 16);
SELECT sample.limit($$pg3d_pattern(size => 8, cells => $1, iterations => 1)$$, 256);
SELECT sample.limit($$pg3d_pattern(size => 8, cells => 16, iterations => $1)$$, 100);

SELECT sample.limit($$pg3d_streets(ST_MakeEnvelope(0, 0, $1, 200), spacing => 20)$$, 6000, 6400);

-- Generations and exports
SELECT pg3d_set_rules('sample', 'r', 'Lot --> extrude(1) A;');
SELECT sample.limit($$pg3d_generate('sample', repeat('g', $1), 'r', 'sample.lot')$$, 48);
SELECT 'ALTER TABLE sample.lot ' || sample.list('ADD a%s integer', 501, ',') AS widen \gset
:widen;
SELECT count(*) FROM unnest('{g,g1,g2,g3,g4,g5,g6,g7,g8,g9}'::text[]) name, pg3d_generate('sample', name, 'r', 'sample.lot', store => 'shapes');
SELECT sample.limit($$pg3d_export('sample', 'g', 'glb', attributes => string_to_array(sample.list('a%s', $1, ','), ','))$$, 500);
SELECT sample.limit($$pg3d_export('sample', 'g', '3dtiles', globe => false, lods => string_to_array(sample.list('g%s', $1, ','), ','))$$, 8);
SELECT sample.limit($$pg3d_export('sample', 'g', '3dtiles', globe => false, tile_size => $1)$$, 65536);

-- Sun and sight
UPDATE sample.lot SET geom = ST_MakeEnvelope(500000, 4500000, 500001, 4500001, 32629);
SELECT count(*) FROM unnest('{g,g1,g2,g3,g4,g5,g6,g7,g8,g9}'::text[]) name,
    pg3d_generate('sample', name, 'r', 'sample.lot', store => 'shapes', srid => 32629, replace => true);
SELECT sample.limit($$pg3d_sunlight('sample', 'g', '2000-01-01Z', make_timestamptz(2000 + $1, 1, 1, 0, 0, 0, 'UTC'))$$, 30);
SELECT sample.limit($$pg3d_sunlight('sample', 'g', make_timestamptz($1, 6, 1, 0, 0, 0, 'UTC'), make_timestamptz($1, 6, 2, 0, 0, 0, 'UTC'))$$, 2999, 3001);
SELECT sample.limit($$pg3d_sunlight('sample', 'g', spacing => $1)$$, 10000);
SELECT sample.limit($$pg3d_viewshed('sample', 'g', 'SRID=32629;POINT(500009 4500009 9)', spacing => 1.0 / $1)$$, 100);
SELECT sample.limit($$pg3d_viewshed_raster('sample', 'g', 'SRID=32629;POINT(500009 4500009 9)',
    ST_AddBand(ST_MakeEmptyRaster($1, $1, 500000, 4500000, 0.01, -0.01, 0, 0, 32629), '8BUI'::text))$$, 100, 5001);
SELECT sample.limit($$pg3d_visible('sample', 'g', 'SRID=32629;POINT(500009 4500009 9)', ST_PointZ(500009, 4500009 + $1, 9, 32629))$$, 199999, 200001);
SELECT sample.limit($$pg3d_set_scenario('sample', 's', string_to_array('g,' || sample.list('g%s', $1 - 1, ','), ','))$$, 9);
DROP SCHEMA sample CASCADE;
