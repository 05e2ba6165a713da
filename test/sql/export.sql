-- What pg3d_export selects, and what it refuses. test/export/readers.js checks the files with other programs.
\i test/export/city.psql
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on
\pset fieldsep ' | '
SET search_path = town, public;
SET client_min_messages = warning;
CREATE FUNCTION doc(content bytea) RETURNS jsonb RETURN convert_from(content, 'UTF8')::jsonb;
CREATE FUNCTION ids(content bytea) RETURNS text
RETURN (SELECT string_agg(id, ' ' ORDER BY id COLLATE "C") FROM jsonb_object_keys(doc(content) -> 'CityObjects') id);
CREATE FUNCTION attributes(content bytea) RETURNS SETOF jsonb BEGIN ATOMIC
    SELECT value -> 'attributes' FROM jsonb_each(doc(content) -> 'CityObjects') WHERE value ? 'attributes' ORDER BY key COLLATE "C";
END;

-- Names never become paths, the main file comes first, and no column but the key is in any file.
SELECT format, string_agg(path, ' ' ORDER BY n), bool_or(position('Secret' IN content) > 0)
FROM unnest('{glb,cityjson,cityjsonseq,collada,obj,x3d}'::text[]) format,
     pg3d_export('town', 'full', format, layers => '{buildings}') WITH ORDINALITY f (path, content, n)
GROUP BY 1 ORDER BY format COLLATE "C";
SELECT bool_or(position('Secret' IN content) > 0) FROM pg3d_export('town', 'full', '3dtiles');
SELECT bool_or(position('Secret' IN content) > 0) FROM pg3d_export('town', 'full', '3dtiles', attributes => '{OWNER}');
SELECT path ~ '^[a-z_][a-z0-9_-]*\.glb$' FROM unnest(ARRAY['../../etc/x', 'C:\x', '', '.', '-rf', repeat('é', 300)]) name,
       pg3d_export('town', 'wedge', 'GLB', name => name);

-- Filters. The boundary, in degrees, covers lot 1 and touches only the first part of lot 2.
SELECT ids(content) FROM pg3d_export('town', 'full', 'cityjson', boundary => 'west');
SELECT ids(content) FROM pg3d_export('town', 'full', 'cityjson', boundary => 'SRID=32629;POLYGON((530041 4555001,530042 4555001,530042 4555002,530041 4555001))');
SELECT ids(content) FROM pg3d_export('town', 'full', 'cityjson', layers => '{trees}');
SELECT iteration, tree, string_agg(a ->> 'symbol', ' ' ORDER BY a ->> 'symbol' COLLATE "C")
FROM (VALUES (1, false), (2, false), (9, false), (2, true)) v (iteration, tree), full_features f,
     pg3d_export('town', 'full', 'cityjson', iteration => iteration, tree => tree, identify => 'shape',
                 features => int8range(f.id, f.id + 1)), attributes(content) a
WHERE f.layer = 'buildings' AND f.source_id = '3' GROUP BY 1, 2 ORDER BY 1, 2;
SELECT ids(content) IS NULL FROM unnest('{empty,"[9223372036854775800,)","(,-5)"}'::int8range[]) r,
       pg3d_export('town', 'full', 'cityjson', features => r);

-- A shape that spans rows is exported row by row; rows that share a key get only what they agree on.
CREATE TABLE few AS SELECT id, height, name, ST_GeometryN(ST_Multi(geom), 1) AS geom, id / 2 AS pair, 'same' AS kind,
                           timestamptz '2020-01-02 03:04+00' AS seen FROM lots WHERE id <= 3;
SELECT pg3d_set_rules('town', 'whole', $$layer all --> loadSource('town.few', key => 'id') extrude(2) Mass;$$);
SELECT features, shapes FROM pg3d_generate('town', 'whole', 'whole');
SELECT attributes(content) FROM pg3d_export('town', 'whole', 'cityjson', attributes => '{height,seen}', boundary => 'west');
SELECT count(*) FROM pg3d_export('town', 'whole', '3dtiles', tile_size => 1) WHERE path LIKE 'tiles/0%' HAVING count(*) > 1;
SELECT features FROM pg3d_generate('town', 'pairs', 'blocks', 'few', key => 'pair');
SELECT ids(content), attributes(content) FROM pg3d_export('town', 'pairs', 'cityjson', attributes => '{height,kind}');

-- Tiles are evenly filled, and each file can be asked for alone.
CREATE TABLE before AS SELECT * FROM pg3d_export('town', 'full', '3dtiles', tile_size => 16, attributes => '{name}');
SELECT count(*) BETWEEN 8 AND 16, max(size) < 2.1 * (array_agg(size ORDER BY size))[2]
FROM pg3d_export('town', 'blocks', '3dtiles', tile_size => 8), length(content) size WHERE path LIKE 'tiles/0%';
SELECT split_part(b.path, '/', 1), bool_and(e.path = b.path AND e.content = b.content)
FROM before b LEFT JOIN pg3d_export('town', 'full', '3dtiles', tile_size => 16, attributes => '{name}', paths => ARRAY[b.path]) e ON true
GROUP BY 1 ORDER BY 1;

-- Since an earlier tileset: only what differs, and the names of the files that are gone.
CREATE VIEW news AS
SELECT e.* FROM before b, pg3d_export('town', 'full', '3dtiles', tile_size => 16, attributes => '{name}', since => doc(b.content)) e
WHERE b.path = 'tileset.json';
SELECT path FROM news;
UPDATE lots SET name = 'new' WHERE id = 77;
SELECT split_part(path, '/', 1), count(*) FROM news GROUP BY 1 ORDER BY 1;
UPDATE lots SET height = 50 WHERE id = 77;
DELETE FROM lots WHERE id BETWEEN 181 AND 190;
SELECT features FROM pg3d_generate('town', 'full', 'full', trace => true, replace => true);
SELECT count(content) < (SELECT count(*) FROM before) - 5 FROM news;
WITH updated AS (SELECT * FROM news WHERE content IS NOT NULL
                 UNION ALL SELECT * FROM before WHERE path NOT IN (SELECT path FROM news))
SELECT count(*) FROM updated u FULL JOIN pg3d_export('town', 'full', '3dtiles', tile_size => 16, attributes => '{name}',
                                                     origin => 'POINT(530195 4555075)') f USING (path)
WHERE u.content IS DISTINCT FROM f.content;
SELECT path, content IS NULL FROM pg3d_export('town', 'blocks', '3dtiles', layers => '{}', since =>
    '{"asset": {"extras": {"origin": [530000, 4555000, 0]}},
      "extras": {"files": {"../x": "", "tiles/../../x.glb": "", "pg3d_textures/../x.png": "", "tiles/0-1-2.glb": ""}}}');

-- Heights
CREATE TABLE raised AS SELECT height, ST_Force3D(geom, 90) AS geom FROM few;
CREATE TABLE dutch AS SELECT 5 AS height, 'SRID=7415;POLYGON((85000 446000 1,85010 446000 1,85000 446010 1,85000 446000 1))'::geometry AS geom;
SELECT features FROM unnest('{raised,dutch}'::text[]) source, pg3d_generate('town', source, 'blocks', source);
RESET client_min_messages;
SELECT generation, doc(content) #>> '{asset,extras,heights}', doc(content) -> 'root' ? 'transform'
FROM unnest('{blocks,raised,wedge}'::text[]) generation, pg3d_export('town', generation, '3dtiles') WHERE path = 'tileset.json';
SET client_min_messages = warning;
SELECT doc(content) #>> '{asset,extras,heights}' FROM pg3d_export('town', 'blocks', '3dtiles', vertical_crs => '5773', paths => '{tileset.json}');
SELECT FROM pg3d_export('town', 'raised', '3dtiles', vertical_crs => 'EPSG:5709');
SELECT count(*) FROM pg3d_export('town', 'dutch', '3dtiles', vertical_crs => 'EPSG:5773');
SELECT FROM pg3d_export('town', 'raised', '3dtiles', vertical_crs => '+proj=longlat +geoidgrids=x');
SELECT FROM pg3d_export('town', 'raised', '3dtiles', vertical_crs => 'EPSG:4326');
SELECT FROM pg3d_export('town', 'wedge', '3dtiles', globe => true);

-- A long file goes on in further rows, whose lengths add up to the one in its header.
CREATE TABLE many AS SELECT 9 AS height, ST_Buffer(ST_Point(n * 300, 0), 100, 25) AS geom FROM generate_series(1, 800) n;
SELECT features FROM pg3d_generate('town', 'many', 'blocks', 'many', store => 'shapes');
SELECT count(*), max(length(content)), sum(length(content)) = sum(
    (SELECT sum(get_byte(content, 8 + i)::bigint << 8 * i) FROM generate_series(0, 3) i WHERE n = 1))
FROM pg3d_export('town', 'many', 'glb', group_by => 'material') WITH ORDINALITY f (path, content, n);

-- Neither settings nor operators on the search path change a byte.
CREATE VIEW digest AS
SELECT md5(string_agg(path || md5(content), '' ORDER BY format, n)) FROM unnest('{glb,3dtiles,cityjson}'::text[]) format,
       pg3d_export('town', 'whole', format, attributes => '{height,seen}', boundary => 'west', layers => '{all}',
                   iteration => 9, features => '[1,9)') WITH ORDINALITY f (path, content, n);
SELECT md5 AS plain FROM digest \gset
CREATE FUNCTION trap(text, text) RETURNS boolean LANGUAGE plpgsql AS $$BEGIN RAISE 'trapped'; END$$;
CREATE FUNCTION trap(bigint, bigint) RETURNS boolean LANGUAGE plpgsql AS $$BEGIN RAISE 'trapped'; END$$;
CREATE OPERATOR = (FUNCTION = trap, LEFTARG = text, RIGHTARG = text);
CREATE OPERATOR = (FUNCTION = trap, LEFTARG = bigint, RIGHTARG = bigint);
BEGIN;
SET LOCAL search_path = town, pg_catalog;
SET LOCAL extra_float_digits = -15;
SET LOCAL TimeZone = 'Asia/Tokyo';
SET LOCAL enable_hashjoin = off;
SELECT md5 OPERATOR(pg_catalog.=) :'plain' FROM digest;
COMMIT;

-- Attributes are read with the caller's rights.
CREATE ROLE regress_exporter;
GRANT USAGE ON SCHEMA town TO regress_exporter;
GRANT SELECT ON pg3d_project, pg3d_generations, blocks_shapes, blocks_features TO regress_exporter;
SET ROLE regress_exporter;
SELECT path FROM pg3d_export('town', 'blocks', 'glb');
SELECT path FROM pg3d_export('town', 'blocks', 'glb', attributes => '{owner}');
RESET ROLE;

-- Refusals
SELECT FROM pg3d_export('town', NULL, 'glb');
SELECT FROM pg3d_export('town', 'none', 'glb');
SELECT FROM pg3d_export('town', 'full', 'fbx');
SELECT FROM pg3d_export('town', 'full', 'obj', compress => true);
SELECT FROM pg3d_export('town', 'full', 'glb', layers => '{tree}');
SELECT FROM pg3d_export('town', 'full', 'glb', layers => '{NULL}');
SELECT FROM pg3d_export('town', 'full', 'glb', boundary => 'east');
SELECT FROM pg3d_export('town', 'full', 'glb', attributes => '{"name FROM lots; --"}');
SELECT FROM pg3d_export('town', 'full', 'glb', attributes => '{name}', identify => 'none');
SELECT FROM pg3d_export('town', 'full', 'glb', origin => 'LINESTRING(0 0,1 1)');
SELECT FROM pg3d_export('town', 'blocks', 'glb', iteration => 1);
SELECT FROM pg3d_export('town', 'full', '3dtiles', lods => '{wedge}');
SELECT FROM pg3d_export('town', 'full', '3dtiles', tile_size => 0);
SELECT FROM pg3d_export('town', 'full', '3dtiles', lod_error => 'NaN');
SELECT FROM pg3d_export('town', 'full', '3dtiles', paths => '{../tileset.json}');
SELECT FROM pg3d_export('town', 'full', '3dtiles', since => '[]');
DELETE FROM pg3d_models WHERE name = 'wedge';
SELECT FROM pg3d_export('town', 'full', 'glb');
UPDATE pg3d_generations SET finished = false;
SELECT FROM pg3d_export('town', 'blocks', 'glb');
SELECT path FROM pg3d_export('town', 'blocks', 'glb', unfinished => true);

DROP SCHEMA town CASCADE;
DROP ROLE regress_exporter;
