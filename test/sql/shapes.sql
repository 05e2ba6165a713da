\i test/sql/spine-begin.psql
\i test/sql/outlines.psql
CREATE FUNCTION volume(successor text, shape geometry = 'POLYGON((0 0,10 0,10 6,0 6,0 0))') RETURNS numeric LANGUAGE sql AS $$
    SELECT pg3d_set_rules('city', 'trial', 'Lot --> ' || successor || ' Out;');
    SELECT short(sum(pg3d_volume(mesh))) FROM pg3d_derive('city', 'trial', here(shape));
$$;

-- Rhythms: piers keep their width, ends are shared, and a pattern without shares stretches.
SELECT successor, gives(successor, outline('lot')) FROM (VALUES
    ($$repeatX([0.5, 2.5%f, 0.5], ['Pier', 'Bay', 'Pier'])$$), ($$repeatX([1, 2], ['A', 'B'])$$),
    ($$repeatX([6, 0.1%f], ['A', 'B'])$$), ($$repeatX([20, %f, 20], ['A', 'B', 'A'])$$),
    ($$repeatY([percent(10), 1.5%f], ['Path', 'Bed'])$$), ($$sliceX([percent(25), %f, 1], ['A', 'B', 'C'])$$),
    ($$repeatX([-1, 2], ['A', 'B'])$$), ($$repeatX([0, 0], ['A', 'B'])$$), ($$sliceX([(-1)%f], ['A'])$$)) cases (successor);
SELECT gives($$sliceArea([150, %f, percent(25)], ['A', 'B', 'C'])$$, outline('court'));

-- A wall's pieces keep its side and number, wherever its ring starts.
SELECT name, gives($$extrude(1) repeatX(4) addTag(side(%p) || wallIndex(%p))$$, geom)
FROM (SELECT * FROM outlines UNION ALL SELECT 'lot, from its back', 'POLYGON((10 6,0 6,0 0,10 0,10 6))') o ORDER BY name COLLATE "C";
SELECT gives($$roofHip(45) addTag('F', front(%p)) addTag('B', back(%p)) addTag('L', left(%p)) addTag('R', right(%p))$$, outline('lot'));
SELECT gives($$extrude(2) addTag(side(%p, scope(%s)))$$, outline('lot'));
SELECT gives('setback([2, 0.5, 0, 0])', outline('lot'));

-- The scope.
SELECT successor, span FROM (VALUES
    ('move(percent(50), 1, 2)'), ('rotate(90, ''Z'') move(x => 1)'), ('resize(4, percent(50)) centre()'),
    ('extrude(2) resize(z => 5)'), ('turn(z => 90)'), ('turn(x => 90) move(z => 1)'), ('resize(2, 2) centre(''x'')'),
    ('turn(z => 45) alignScope(''world'') box(2, 4, 1)'), ('turn(x => 90) alignScope(''upright'') move(z => 1)'),
    ('roofShed(45, direction => 180) { hasTag(%p, ''Slope'') : S }; S --> alignScope() box(2, 2, 1)')) cases (successor),
    leaves('Lot --> ' || successor || ' Out;');
SELECT volume('extrude(1) turn(30, 20, 10) box()') AS "a turned scope is tight",
       volume('extrude(1) rotate(30, ''X'') alignScope() box()') AS "and so is an aligned one";
SELECT successor, gives(successor, outline('lot')) FROM (VALUES
    ($$turnScope(z => 90) sliceX([1, %f], ['A', 'B'])$$),
    ($$extrude(10) { front(%p) : W }; W --> alignScope() turnScope(z => 45) sliceX([%f, %f], ['A', 'B']) sliceY([%f, %f], ['C', 'D'], hasTag(%p, 'A'))$$),
    ('resize(z => 1)'), ('resize(0)'), ('move(%f)'), ($$centre('W')$$), ($$alignScope('up')$$)) cases (successor);
-- A model lies on the slope, and fills it.
SELECT pg3d_set_rules('city', 'panel', $$Lot --> roofShed(45, direction => 180) { hasTag(%p, 'Slope') : S };
    S --> alignScope() insert(@m_bench) report('depth', ySize(scope(%s))) report('tilt', y(normal(scope(%s)))) Out;$$);
CREATE TABLE one AS SELECT lot() AS geom;
SELECT problems FROM pg3d_generate('city', 'panel', 'panel', 'one');
SELECT reports FROM city.panel_features;

-- Edges, outlines and corners.
SELECT successor, gives(successor, outline('court')) FROM (VALUES
    ($$edges() extrude(1) addTag(side(%p))$$), ($$outline() { hasTag(%p, 'Hole') : H }; H --> fillRings()$$),
    ($$corners() box(1, 1, 1) { hasTag(%p, 'Top') : Lid }; Lid -->$$),
    ($$edges() along(10) box(1, 1, 1) { hasTag(%p, 'Top') : Lid }; Lid -->$$),
    ($$repeatX(1.7) repeatY(2.3) merge()$$), ($$edges() sliceX([1, %f, 1], ['End', 'Run', 'End']) { hasTag(%p, 'End') : merge() E }; E --> extrude(1)$$),
    ($$outline() repeatX(6) extrude(1) addTag('Strip' || index(%p))$$), ($$edges() merge() clearAllTags() fillRings()$$), ('corners() edges()')) cases (successor);
-- Points inside an outline, or inside a bend, keep their distance from every edge.
SELECT name, count(*), short(min(ST_Distance(pg3d_geometry(mesh), ST_Boundary(here(o.geom))))) FROM outlines o,
    pg3d_set_rules('city', 'dots', 'Lot --> along(4, -1) { true %each : Dot };'), pg3d_derive('city', 'dots', here(o.geom)) d
GROUP BY 1 ORDER BY name COLLATE "C";
SELECT short(min(ST_Distance(pg3d_geometry(mesh), bend))) FROM here('LINESTRING(0 0,10.2 0,10.2 9.8)') bend, pg3d_derive('city', 'dots', bend);

-- Sweeps: the volume is the profile's area times the path of its centre.
\set bar 'sweep([0, 0, 0.5, 0.5, 0], [0, 0.5, 0.5, 0, 0])'
SELECT wkt, volume(:'bar', wkt::geometry) FROM (VALUES
    ('LINESTRING(0 0,10 0,10 6,0 6,0 0)'), ('LINESTRING Z(0 0 0,0 0 5,4 0 5,4 0 0)'), ('LINESTRING Z(0 0 0,0 0 4)'),
    ('LINESTRING Z(0 0 0,0 0 5,4 0 5,4 0 0,0 0 0)'), ('LINESTRING Z(0 0 0,10 0 3)'), ('LINESTRING Z(0 0 0,4 0 0,4 0 4,4 4 4)')) cases (wkt);
SELECT gives('extrude(4) { front(%p) : W }; W --> edges() { NOT hasTag(%p, ''W.Bottom'') : F }; F --> merge() ' || :'bar', outline('lot'));
SELECT gives('outline() ' || :'bar', outline('lot'));

-- Openings. A round arch of 12 sides and radius 5 covers 6 * 25 * sin(15 degrees).
SELECT successor, gives(successor, outline('lot')) FROM (VALUES
    ('cutArch()'), ('cutArch(2, 2)'), ('cutArch(9, 4)'), ('repeatX(2) cutArch(percent(80))'), ('cutArch(0)'),
    ($$cutOut([0, 10, 10, 5, 0], [0, 0, 3, 6, 3]) { hasTag(%p, 'Inside') : G }; G --> cutArch(2, 2)$$),
    ('cutOut([1, 1, 9], [1, 5, 1])'), ('cutOut([0, percent(100), 10, 5, 0], [0, 0, 4, 1, 4])'),
    ('cutOut([1, 9, 1, 9], [1, 5, 5, 1])'), ('cutOut([1, 2], [1, 2])')) cases (successor);

-- Lathes and lofts.
SELECT successor, volume(successor) FROM (VALUES
    ('lathe([1, 1], [0, 3], 4)'), ('lathe([0, 3, 0], [0, 1, 2], 4)'), ('lathe([1, 2, 2, 1, 1], [0, 0, 1, 1, 0], 4)'),
    ('loft([0, 3], [1, 0])'), ('loft([0, 1, 1, 2], [1, 1, 0.5, 0.5])'), ('loft([0, 2], [1, 1], [30, 30])'),
    ($$extrude(3) { NOT hasTag(%p, 'Side') : Ends }; Ends --> loft()$$)) cases (successor);
SELECT successor, gives(successor, outline('lot')) FROM (VALUES
    ($$extrude(3) cutOut(8, 4, 4, hasTag(%p, 'Top')) { hasTag(%p, 'Inside') OR hasTag(%p, 'Bottom') : Ends }; Ends --> loft()$$),
    ('loft()'), ('repeatX(5) loft()'), ('loft([0, 1], [1])'), ('lathe([1, -1], [0, 1])')) cases (successor);

-- Normals, materials and texture coordinates, read back by the rules.
CREATE FUNCTION tells(successor text, value text, shape geometry = lot()) RETURNS text LANGUAGE sql AS $$
    SELECT pg3d_set_rules('city', 'trial', format('Lot --> %s clearAllTags() addTag(text(%s)) Out;', successor, value));
    DELETE FROM one;
    INSERT INTO one VALUES (shape);
    SELECT pg3d_generate('city', 'g', 'trial', 'one', replace => true);
    SELECT string_agg(substr(tags[1], 5), '; ' ORDER BY id) FROM city.g_polygons;
$$;
SELECT tells(format('extrude(1) smooth(%s)', degrees), 'round(z(normal(firstVertex(%p))), 3)') FROM unnest('{30,90}'::integer[]) degrees;
SELECT tells('extrude(1) wrapUV(3, 2)', 'uv(firstVertex(%p))');
SELECT tells('extrude(1) wrapUV(4, 2) turn(x => 30)', 'uv(firstVertex(%p))');
SELECT tells('scaleUV(0.5, 0.5) translateUV(0.5, 0.25) repeatX(5) scaleUV(2, 1)', 'uv(firstVertex(%p))');
SELECT tells($$material(name => 'Brick', color => 'red') repeatX(5) clearMaterial(index(%p) = 1)$$, 'materialName(%p) || rgba(%p)');
-- A material reaches glTF with its name and maps.
SELECT tells($$material(name => 'Brick', normal_map => @t_brick_normal, roughness_map => @t_stone, metalness_map => @t_plaster,
                        occlusion_map => @t_boards)$$, 'materialName(%p)');
SELECT jsonb_path_query_array(m, '$.keyvalue().key'), m ->> 'name', jsonb_path_query_array(m, '$.pbrMetallicRoughness.keyvalue().key')
FROM pg3d_export('city', 'g', 'glb'),
     jsonb_path_query(convert_from(substr(content, 21, get_byte(content, 12) + 256 * get_byte(content, 13)), 'UTF8')::jsonb, '$.materials[0]') m;
\i test/sql/spine-end.psql
