-- What rules say things are, and <generation>_objects.
\i test/sql/spine-begin.psql

CREATE TABLE high_street AS
SELECT i AS id, lot(i * 20) AS geom FROM generate_series(1, 2) i;
ALTER TABLE high_street ADD PRIMARY KEY (id);
CREATE FUNCTION listed(generation text, OUT line text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT concat_ws(' ', o.source_id, o.name, o.type, 'in ' || p.type, 'lod ' || o.lod, CASE WHEN o.closed THEN 'closed' END,
                         o.base || '..' || o.top, short(o.volume) || ' m3', short(ST_Area(o.geom)) || ' m2', nullif(o.reports, '{}'))
        FROM city.%1$I o LEFT JOIN city.%1$I p ON p.id = o.parent_id ORDER BY o.source_id, o.id$sql$, generation || '_objects');
END $$;
CREATE FUNCTION objects(rules text, store text = 'all') RETURNS SETOF text LANGUAGE sql AS $$
    SELECT pg3d_set_rules('city', 'trial', rules);
    SELECT FROM pg3d_generate('city', 'g', 'trial', source => 'high_street', store => store, replace => true);
    SELECT l FROM listed('g') l WHERE l LIKE '1 %';
$$;

-- Without a word from the rules, symbols and form decide, and the table's name does not.
SELECT objects('Lot --> extrude(3) Block;');
SELECT objects('Lot --> Water;');
SELECT objects('Lot --> Thing;');

-- Leaves close across cuts. Eaves widen no footprint, and a cornice opens no body.
SELECT objects($$Lot --> setType('building') setLod('2.2') report('floors', 2) extrude(6) roofHip(45, 0.5, hasTag(%p, 'Top'))
                         sliceY([2, %f], ['Low', 'High'], hasTag(%p, 'Side')) { true %each : Piece };$$);
SELECT objects($$Lot --> extrude(6) { hasTag(%p, 'Side') : Front } House;
                 Front --> sliceY([%f, 0.3], ['Under', 'Band']) extrude(0.2, hasTag(%p, 'Band'))
                           { hasTag(%p, 'Band') AND NOT hasTag(%p, 'Front.Bottom') : Cornice, %rest : NIL };$$);
SELECT objects($$Lot --> extrude(6) { hasTag(%p, 'Side') : Front, %rest : House };
                 Front --> PUSH sliceY([%f, 0.3], ['Under', 'Band']) { hasTag(%p, 'Band') : Crown } POP repeatX(2) Wall;
                 Crown --> extrude(0.2) { NOT hasTag(%p, 'Crown.Bottom') : Cornice };$$);
SELECT objects($$Lot --> extrude(6) { hasTag(%p, 'Bottom') : NIL, %rest : Walls };$$);

-- Objects within a row, with their own reports, alike in every store.
\set terrace 'Lot --> setType(''LandUse'') sliceX([4, 4, %f], [''A'', ''B'', ''Yard'']) { hasTag(%p, ''Yard'') : Yard, %rest %each : House }; House --> newObject(''Building'', ''no'' || index(firstPolygon(%s))) report(''homes'', 1) Wing(3) translate(0, 0, 3) Wing(2); Wing(h float) --> newObject(''BuildingPart'', ''h'' || h) report(''area'', area(%s)) extrude(h) Body;'
SELECT objects(:'terrace');
SELECT count(DISTINCT l) FROM (SELECT ARRAY(SELECT objects(:'terrace', store)) FROM unnest('{all,shapes,merged}'::text[]) store) s (l);

-- Naming objects changes no chance, and objects without names differ.
SELECT count(DISTINCT l) FROM (VALUES (''), ('newObject(''Building'')')) v (op),
     LATERAL (SELECT area FROM leaves(format('Lot --> %s extrude(random(1.0, 9.0)) Block;', op))) l;
SELECT count(DISTINCT l) FROM objects($$Lot --> PUSH newObject('CityFurniture') A POP newObject('CityFurniture') B;$$) l;

-- A footprint keeps its holes, and what is only a wall or a line has a thin one.
SELECT objects($$Lot --> repeatX(2) repeatY(2) { size(centre(%p) - centre(%s)) > 0.1 : Grass, %rest : NIL };$$);
SELECT objects($$Lot --> extrude(2) { hasTag(%p, 'Side') AND y(normal(%p)) > 0.5 : Fence, %rest : NIL };$$);
-- Hundreds of those make one ring of 32 m where they overlap, and have 0.005 m2 each where they do not.
SELECT objects($$Lot --> extrude(2) repeatX(0.05, hasTag(%p, 'Side')) { hasTag(%p, 'Side') : Fence, %rest : NIL };$$);
SELECT objects($$Lot --> repeatX(0.5) repeatY(0.2) scatter(1) Dots;$$);

-- Surfaces, and values for one shape.
SELECT count(*) FROM objects($$Lot --> extrude(3) setSurface() setSurface('+SolarPanel', hasTag(%p, 'Top'))
                               reportShape('m2', area(%p)) reportShape('use', 'shop') reportShape('m2', 0, hasTag(%p, 'Bottom')) Block;$$);
SELECT surface, s.reports, count(*) FROM city.g_shapes, pg3d_surfaces(mesh) s WHERE source_id = '1' GROUP BY 1, 2 ORDER BY 1, 2;
SELECT count(*) FROM objects($$Lot --> IF attr('id', 0) = 1 THEN setType('Bulding') ELSE setLod('LoD2') ENDIF Block;$$);
SELECT message FROM city.g_problems ORDER BY source_id;

-- Shapes that span rows give each row its object.
SELECT pg3d_set_rules('city', 'whole', $$layer roads --> loadSource('high_street') All; All --> extrude(2) Slab;$$);
SELECT features FROM pg3d_generate('city', 'whole', 'whole');
SELECT listed('whole');

-- A spatial filter uses the index, and reads no shape unless it must.
SET enable_seqscan = off;
EXPLAIN (COSTS OFF) SELECT id, type FROM city.whole_objects WHERE geom && '0103000020757F000000000000'::geometry(Polygon, 32629);
RESET enable_seqscan;

-- Refresh and tiles.
SELECT count(*) FROM objects(:'terrace');
UPDATE high_street SET geom = here(ST_MakeEnvelope(20, 0, 30, 9)) WHERE id = 1;
INSERT INTO high_street VALUES (3, lot(60));
DELETE FROM high_street WHERE id = 2;
SELECT rederived FROM pg3d_refresh('city', 'g');
SET client_min_messages = warning;
CALL pg3d_generate_tiles('city', 'tiled', 'trial', source => 'high_street');
CALL pg3d_generate_tiles('city', 'tiled', 'trial', source => 'high_street', store => 'merged', replace => true);
RESET client_min_messages;
SELECT count(*), short(sum(volume)) FROM city.g_objects;
SELECT ARRAY(SELECT listed('g')) = ARRAY(SELECT listed('tiled'));

-- A generation's shapes are a source that keeps looks, tags and meaning, in another CRS too.
SELECT count(*) FROM objects($$Lot --> setType('Bridge') extrude(3) setSurface() material('red', @t_brick, hasTag(%p, 'Side')) Block;$$);
SELECT pg3d_set_rules('city', 'again', $$Shape --> { hasTag(%p, 'Lot.Side') AND surfaceType(%p) = 'WallSurface' : Wall, %rest : Rest };$$);
SELECT shapes FROM pg3d_generate('city', 'again', 'again', source => 'city.g_shapes', srid => 3763);
SELECT symbol, color, count(*) FROM city.again_polygons GROUP BY 1, 2 ORDER BY 1, 2;
SELECT type, round(volume) FROM city.again_objects ORDER BY volume;
SET client_min_messages = warning;
CALL pg3d_generate_tiles('city', 'again_tiled', 'again', source => 'city.g_shapes');
RESET client_min_messages;
SELECT DISTINCT texture FROM city.again_tiled_shapes, pg3d_corners(mesh) WHERE symbol = 'Wall';

-- Geometry that was moved is no longer what its mesh shows.
CREATE TABLE moved AS SELECT id, mesh, ST_Translate(geom, 0, 0, 100) AS geom FROM city.g_shapes;
SELECT shapes FROM pg3d_generate('city', 'moved', 'as_is', source => 'moved');
SELECT min(base) FROM city.moved_objects;

\i test/sql/spine-end.psql
