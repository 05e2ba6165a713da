-- City models, in and out.
\i test/sql/spine-begin.psql

CREATE FUNCTION exported(generation text, attributes text[] = NULL, lods text[] = NULL, vertical_crs text = NULL) RETURNS jsonb
LANGUAGE sql AS $$
    SELECT convert_from(content, 'UTF8')::jsonb
    FROM pg3d_export('city', generation, 'cityjson', attributes => attributes, lods => lods, vertical_crs => vertical_crs)
    WHERE path LIKE '%.json'
$$;
CREATE FUNCTION contents(model jsonb) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT concat_ws(' ', id, o ->> 'type', o -> 'parents', nullif((o -> 'attributes') - '{layer,source_id}'::text[], '{}'),
                     (SELECT string_agg(concat_ws(' ', g ->> 'type', g ->> 'lod'), ', ') FROM jsonb_array_elements(o -> 'geometry') g))
    FROM jsonb_each(model -> 'CityObjects') e (id, o) ORDER BY id COLLATE "C"
$$;

\set model `cat test/fuzz/corpus/cityjson/house.city.json`
\set sequence `cat test/fuzz/corpus/cityjson/lines.city.jsonl`
CREATE FUNCTION bytes(text) RETURNS bytea LANGUAGE sql RETURN convert_to($1, 'UTF8');

-- A row for each object that has no parent. A bad one keeps what can be read of it.
SELECT objects, problems, srid FROM pg3d_import(bytes(:'model'), 'model');
SELECT id, type, lod, attributes, parts, ST_NumGeometries(geom), problem FROM model ORDER BY id;
SELECT wanted, r.lod, short(pg3d_volume(mesh)) FROM unnest('{1,2,2.1,3}'::text[]) wanted, pg3d_read_cityjson(bytes(:'model'), lod => wanted) r WHERE id = 'house';
SELECT surface, object, s.reports, count(*) FROM model, pg3d_surfaces(mesh) s WHERE id = 'house' GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;
SELECT DISTINCT color, texture IS NOT NULL, model IS NOT NULL FROM model m, pg3d_corners(mesh) ORDER BY 1, 2, 3;

-- It comes out as it went in.
SELECT pg3d_set_texture('city', key, (SELECT image FROM pg3d_core.textures WHERE name = 'brick')) FROM model, jsonb_each(images);
SET client_min_messages = error;
SELECT features FROM pg3d_generate('city', 'g', 'as_is', source => 'model');
RESET client_min_messages;
SELECT contents(exported('g', '{*}'));
SELECT contents(exported('g', '{storeys,built}'));
SELECT j #>> '{metadata,referenceSystem}', jsonb_array_length(j #> '{appearance,textures}'), j #> '{appearance,vertices-texture}',
       j #> '{CityObjects,wing,geometry,0,semantics,surfaces}'
FROM exported('g', '{*}') j;
SELECT name, type, closed, short(volume), short(ST_Area(geom)), reports FROM city.g_objects ORDER BY name;
SELECT count(*) FROM pg3d_export('city', 'g', 'glb', attributes => '{*}');
SELECT objects FROM pg3d_import(bytes(:'model'), 'every', lod => 'all');
SET client_min_messages = error;
SELECT features FROM pg3d_generate('city', 'every', 'as_is', source => 'every');
RESET client_min_messages;
SELECT c FROM contents(exported('every')) c WHERE c LIKE 'wing%' OR c LIKE 'house%';

-- Rules choose among those levels as the import does.
SET client_min_messages = error;
CREATE FUNCTION kept(wanted text) RETURNS pg3d_mesh LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg3d_generate('city', 'one', 'as_is', source => 'every', params => jsonb_build_object('lod', wanted), replace => true);
    RETURN (SELECT mesh FROM city.one_shapes WHERE source_id = 'house');
END $$;
SELECT wanted, short(pg3d_volume(k)), pg3d_area(k) = pg3d_area(r.mesh) AS as_imported
FROM unnest('{0,1,2,2.1,3}'::text[]) wanted, kept(wanted) k, pg3d_read_cityjson(bytes(:'model'), lod => wanted) r WHERE id = 'house';
SELECT FROM pg3d_generate('city', 'one', 'osm_buildings', source => 'every', params => '{"lod": 1}', replace => true);
SELECT short(sum(volume)) FROM city.one_objects WHERE source_id = 'house';
RESET client_min_messages;

-- A sequence, with a broken line and an id that comes twice; and as Windows saves it.
SELECT objects, problems, srid FROM pg3d_import(bytes(:'sequence'), 'Some lines', srid => 28992);
SELECT id, ST_AsText(geom), problem FROM "Some lines" ORDER BY id;
SELECT objects, problems FROM pg3d_import('\xefbbbf' || bytes(replace(:'sequence', E'\n', E'\r\n')), 'Some lines', existing => 'replace');
SELECT count(*), count(geom) FROM pg3d_read_cityjson(bytes(replace(:'sequence', E'\n', E'\r')));
SELECT problem FROM pg3d_read_cityjson(bytes(replace(:'model', 'RoofSurface', 'Dak'))) WHERE id = 'house';
SELECT n, attributes -> 'built' FROM unnest('{1.5e2,1.,01,1e999}'::text[]) n, pg3d_read_cityjson(bytes(replace(:'model', '1931', n))) WHERE id = 'house';
SELECT attributes -> 'built', problem FROM pg3d_read_cityjson(bytes(replace(:'model', '1931', '"old\u0000\u0000"'))) WHERE id = 'house';
SELECT objects FROM pg3d_import(bytes(:'sequence'), 'model');
SELECT objects FROM pg3d_import(bytes('<CityModel/>'), 'other');
SELECT objects FROM pg3d_import(bytes(left(:'model', 900)), 'other');
SELECT objects FROM pg3d_import(bytes(:'sequence' || E'\n' || :'sequence'), 'other', srid => 28992);
SELECT objects FROM pg3d_import(bytes(replace(:'model', 'EPSG/0/7415', 'ADV/UTM32')), 'other');

-- A delivery: the rules' lod, measured roofs, windows within walls, and houses that stand for themselves.
CREATE TABLE lots AS SELECT 1 AS id, 'shop' AS use, '{"roof:shape": "shed"}'::jsonb AS tags, ST_SetSRID(ST_MakeEnvelope(155000, 463000, 155010, 463006), 28992) AS geom;
SELECT pg3d_set_rules('city', 'house', $$
    lod := '2.2';
    Lot --> setType('Building') setLod(@lod) report('height', 6) extrude(6)
            IF @lod = '1.2' THEN Block ELSE roofGable(45, hasTag(%p, 'Top')) { hasTag(%p, 'Side') AND y(normal(%p)) < -0.5 : Front, %rest : Block } ENDIF;
    Front --> repeatX(5) sliceX([%f, 1, %f], ['Pier', 'Bay', 'Pier']) sliceY([1, 1, %f], ['Sill', 'Pane', 'Lintel'], hasTag(%p, 'Bay'))
              extrude(-0.1, hasTag(%p, 'Pane')) { hasTag(%p, 'Front.Top') : Window, %rest : Wall };$$);
SELECT features FROM pg3d_generate('city', 'fine', 'house', source => 'lots', key => 'id');
SELECT features FROM pg3d_generate('city', 'coarse', 'house', source => 'lots', key => 'id', params => '{"lod": "1.2"}');
SELECT contents(exported('fine', '{*}', lods => '{coarse}'));
SELECT s - 'parent' - 'children', surfaces -> (s ->> 'parent')::integer ->> 'type', jsonb_array_length(s -> 'children')
FROM jsonb_extract_path(exported('fine'), 'CityObjects', '1', 'geometry', '0', 'semantics', 'surfaces') surfaces, jsonb_array_elements(surfaces) s
ORDER BY s ->> 'type', s -> 'azimuth', 3;
SELECT (exported('fine', vertical_crs => v) -> 'metadata') - 'geographicalExtent' FROM unnest('{EPSG:5709,EPSG:5783}'::text[]) v;
SELECT pg3d_set_rules('city', 'row', $$
    Lot --> repeatX(5) { true %each : House };
    House --> newObject('Building', 'no' || index(firstPolygon(%s))) report('homes', 1) extrude(3)
              { hasTag(%p, 'Bottom') AND minX(scope(%p)) > 155001 : NIL, %rest : Block };$$);
SELECT features FROM pg3d_generate('city', 'terrace', 'row', source => 'lots', key => 'id');
SELECT contents(exported('terrace', '{use,homes}'));

-- Bodies that overlap are united, and those that touch become parts.
SELECT pg3d_set_rules('city', 'wings', 'shift := 4.0; Lot --> extrude(3) Wing translate(@shift, 0, 0) Wing;');
SELECT features FROM pg3d_generate('city', 'overlapping', 'wings', source => 'lots', key => 'id');
SELECT features FROM pg3d_generate('city', 'touching', 'wings', source => 'lots', key => 'id', params => '{"shift": 10}');
SELECT contents(exported(g)) FROM unnest('{overlapping,touching}'::text[]) g;

-- Small round roofs stay solid in millimetres, wherever they stand.
CREATE TABLE towers AS
SELECT i AS id, ST_Buffer(here(ST_Point(i * 10.3337, i * 0.777)), 0.3 + i * 0.07, 4 + i % 9) AS geom FROM generate_series(1, 24) i;
SELECT pg3d_set_rules('city', 'tower', $$
    Lot --> extrude(5) IF attr('id', 0) % 2 = 0 THEN roofHip(30, hasTag(%p, 'Top')) ELSE roofDome(hasTag(%p, 'Top')) ENDIF Tower;$$);
SELECT features FROM pg3d_generate('city', 'towers', 'tower', source => 'towers', key => 'id');
SELECT DISTINCT jsonb_path_query(exported('towers'), '$.CityObjects.*.geometry[*].type');

\i test/sql/spine-end.psql
