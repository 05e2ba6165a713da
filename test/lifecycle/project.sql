-- A small project with every kind of part and mesh, and every way to store. It needs postgis_raster.
-- It names no library rules, whose look may change.
CREATE SCHEMA map;
CREATE TABLE map.lots (id integer PRIMARY KEY, height text, geom geometry(Geometry, 32629));
INSERT INTO map.lots SELECT id, height, ST_SetSRID(ST_Translate(shape::geometry, 530000, 4555000), 32629) FROM (VALUES
    (1, '6', 'POLYGON((0 0,10 0,10 6,0 6,0 0),(1 1,3 1,3 3,1 3,1 1))'),
    (2, '9.5', 'POLYGON((10 0,18 0,14 6,10 0))'),
    (3, 'tall', 'POLYGON((30 0,35 0,35 5,30 0))'),
    (4, '3', NULL)) v (id, height, shape);
CREATE TABLE map.marks AS SELECT 1 AS id, 'SRID=32629;GEOMETRYCOLLECTION(POINT(530005 4554990),LINESTRING(530000 4554980,530009 4554981))'::geometry AS geom;

SELECT pg3d_create_project('kept');
SELECT pg3d_set_texture('kept', 'brick', decode(
    '89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de0000'
    '000c49444154789c63d81060000002e4013195d2d2860000000049454e44ae426082', 'hex'));
SELECT pg3d_set_boundary('kept', 'centre', ST_MakeEnvelope(529000, 4554000, 531000, 4556000, 32629));
SELECT pg3d_set_layer('kept', 'lots', $$loadSource('map.lots', @b_centre) { true %row : Lot }$$);
SELECT pg3d_set_rules('kept', 'base', $$
    Lot --> extrude(double(record(%p), 'height') + random(0.0, 1.0)) report('area', area(%p))
            { hasTag(%p, 'Top') : Roof, hasTag(%p, 'Side') : Walls };$$);
SELECT FROM pg3d_generate('kept', 'tree', 'base', trace => true, seed => 7);
SELECT pg3d_set_model('kept', 'kiosk', content) FROM pg3d_export('kept', 'tree', 'glb');

SELECT pg3d_set_layer('kept', 'marks', $$loadSource('map.marks', key => 'id') Mark$$);
SELECT pg3d_set_rules('kept', 'town', $$import 'base';
    tile := 1.0;
    Walls --> setTexture(@t_brick) setUV(@tile, @tile) Façade;
    Roof --> colorVertex(rgba(200, 60, 40), x(position(%v)) > 530005) Tiles insert(@m_kiosk, 2) Kiosk;$$);
SELECT FROM unnest('{all,shapes,merged}'::text[]) store,
    pg3d_generate('kept', store, 'town', params => '{"tile": 2}', seed => 7, store => store);

-- Context, ground and smooth faces, from custom sources: refreshed, in tiles, and in tiles that are only begun.
SELECT pg3d_create_terrain('kept', 'hills', ST_MakeEnvelope(529950, 4554950, 530100, 4555050, 32629), 25, relief => 20);
SELECT pg3d_create_source('kept', 'plots', 'SELECT id, geom FROM map.lots WHERE geom IS NOT NULL');
SELECT pg3d_set_rules('kept', 'domes', $$
    Lot --> placePolygonOnCustomSurface('hills') Plot;
    Plot --> IF hasNear(%s, 'Plot', 5) THEN extrude(2) Row ELSE cone(2, 3, 3) material(metalness => 1) Dome ENDIF;$$);
SELECT FROM pg3d_generate('kept', 'refreshed', 'domes', source => 'kept.plots', key => 'id', store => 'shapes');
UPDATE kept.plots SET geom = ST_Translate(geom, 40, 0) WHERE id = 2;
SELECT FROM pg3d_refresh('kept', 'refreshed', keys => '{2}');
CALL pg3d_generate_tiles('kept', 'tiled', 'domes', source => 'kept.plots', key => 'id', store => 'shapes', tile_size => 20);
CALL pg3d_generate_tiles('kept', 'begun', 'domes', source => 'kept.plots', key => 'id', store => 'shapes', tile_size => 20,
                         max_tiles => 1);

-- A line for each polygon, vertex and mesh corner of those generations, without ids.
CREATE FUNCTION map.contents(VARIADIC names text[] = '{tree,all,shapes,merged,refreshed,tiled}')
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY names LOOP
        RETURN QUERY EXECUTE format($sql$
            SELECT concat_ws(' ', $1, layer, source_id, symbol, tags, color, ST_AsText(geom, 4)) FROM kept.%1$s_polygons
            UNION ALL SELECT concat_ws(' ', $1, ST_AsText(geom, 4)) FROM kept.%1$s_vertices
            UNION ALL SELECT concat_ws(' ', $1, symbol, face, ring, z::numeric(9, 4), nz::numeric(9, 4), u::numeric(12, 2), color, texture, model)
                      FROM kept.%1$s_shapes, pg3d_corners(mesh)$sql$, name) USING array_position(names, name);
    END LOOP;
END $$;

CREATE PROCEDURE map.generate_again() LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg3d_generate('kept', 'tree', 'base', layers => '{lots}', trace => true, seed => 7, replace => true);
    PERFORM FROM unnest('{all,shapes,merged}'::text[]) store,
        pg3d_generate('kept', store, 'town', params => '{"tile": 2}', seed => 7, store => store, replace => true);
    CALL pg3d_generate_tiles('kept', 'tiled', 'domes', source => 'kept.plots', key => 'id', store => 'shapes',
                             tile_size => 20, replace => true);
END $$;

CREATE FUNCTION map.digest_now() RETURNS text LANGUAGE sql AS $$
    SELECT md5(convert_to(string_agg(line, E'\n' ORDER BY line COLLATE "C"), 'UTF8')) FROM map.contents() line;
$$;
CREATE TABLE map.digest AS SELECT map.digest_now();
