-- Plants, cracks and patterns from SQL and from rules.
\set VERBOSITY terse
\pset format unaligned
\pset tuples_only on
SELECT pg3d_create_project('nature');

SELECT pg3d_lsystem_word(E'# algae\r\n\r\nA\r\nA = A B # grows\r\n\tB = A\r\n', 4);
SELECT ST_AsText(ST_SnapToGrid(pg3d_lsystem(E'F\nF = F[+F]F', 1, angle => 90, step => 2), 'POINT Z(0 0 0)', 0.5, 0.5, 0.5, 0));
SELECT ST_AsText(pg3d_lsystem('X', 3));

-- Each F becomes five, of which three are in line: 5^4 strokes, and 1 + 2 (1 + 5 + 25 + 125) runs.
SELECT * FROM pg3d_lsystem_saving('F; F = F[+F]F[-F]F', 4);
SELECT ST_NumGeometries(figure), round(ST_3DLength(figure))
FROM unnest('{f,t}'::boolean[]) merged, pg3d_lsystem('F; F = F[+F]F[-F]F', 4, merge => merged) figure;

SELECT pg3d_lsystem(E'F\nF = F[+F', 1);
SELECT pg3d_lsystem(E'F\nF = F]', 1);
SELECT pg3d_lsystem(E'F\n\n  F F', 1);
SELECT pg3d_lsystem(E'F\nF =  # nothing', 1);
SELECT pg3d_lsystem(E'F\nF(x) = F', 1);
SELECT pg3d_lsystem(E'F\nF(0.7) = F\nF(0.7) = FF', 1);
SELECT pg3d_lsystem(E'F\nF = F\nF = FF', 1);
SELECT pg3d_lsystem(E'F\nF = F?', 1);
SELECT pg3d_lsystem('F = FF', 1);
SELECT pg3d_lsystem('', 1);
SELECT pg3d_lsystem('X; X = XXXXXXXXXX', 9);
SELECT pg3d_plant('X', 1);
SELECT pg3d_plant('F; F = F[+F]F[-F]F', 8);

-- Every tree of the library is light, and its trunk stands where it is inserted.
SELECT count(*), bool_and(length(glb) < 60000) FROM pg3d_core.models WHERE name LIKE 'tree\_%';
SELECT pg3d_set_model('nature', 'bush', pg3d_plant_model('FA; A = [&FA]>>>>[&FA]>>>>[&FA]', 3, height => 2));
SELECT pg3d_set_rules('nature', 'r', $$
    Lot --> PUSH insert(@m_bush, 3) Instance POP plant('FF[+F]F', 0, height => 5, foliage => 'none') Grown;$$);
SELECT symbol, round(ST_ZMax(geom)::numeric, 1) FROM pg3d_derive('nature', 'r', 'POINT(3000 4000)') ORDER BY 1;

-- Cracks stay in their polygon and never cross; each preset has its own kinds.
CREATE TABLE nature.pane AS SELECT 'SRID=32629;POLYGON((0 0,9 0,9 9,7 9,7 2,2 2,2 9,0 9,0 0))'::geometry AS geom;
SELECT preset, array_agg(DISTINCT kind ORDER BY kind), max(width) > 1, min(ST_SRID(c.geom)),
       bool_and(ST_Covers(ST_Buffer(pane.geom, 1e-6), c.geom)), ST_IsSimple(ST_Collect(c.geom))
FROM nature.pane, unnest('{concrete,glass,mud}'::text[]) preset, pg3d_cracks(pane.geom, preset, 3) c GROUP BY 1 ORDER BY 1;

-- One iteration makes the first three cracks; three in four of the grid's points are attractors.
SELECT count(*) FILTER (WHERE kind = 'branch'), round(count(*) FILTER (WHERE kind = 'attractor') / 1600.0 * 20)
FROM pg3d_cracks(ST_MakeEnvelope(0, 0, 1, 1), 'concrete', iterations => 1, rows => 40, columns => 40, attractors => true);
SELECT count(*) FILTER (WHERE kill = 0.02) > 2 * count(*) FILTER (WHERE kill = 0.15)
FROM unnest('{0.02,0.15}'::float8[]) kill, pg3d_cracks(ST_MakeEnvelope(0, 0, 1, 1), kill_distance => kill, islands => false);
SELECT * FROM pg3d_cracks('POINT(1 1)');
SELECT * FROM pg3d_cracks(ST_MakeEnvelope(0, 0, 1, 1), 'ice');
SELECT * FROM pg3d_cracks(ST_MakeEnvelope(0, 0, 1, 1), rows => 1000);
SELECT * FROM pg3d_cracks(ST_MakeEnvelope(0, 0, 1, 1, 4326));

-- A 10 x 6 x 3 m box keeps its 216 m2 and 180 m3 when every face breaks.
SELECT pg3d_set_rules('nature', 'r', $$Lot --> extrude(3) crack('glass', hasTag(%p, 'Side')) crack('mud', 10, NOT hasTag(%p, 'Side')) Broken;$$);
SELECT round(pg3d_area(mesh)::numeric, 4), round(pg3d_volume(mesh)::numeric, 4), ST_NumGeometries(geom) > 100
FROM pg3d_derive('nature', 'r', ST_MakeEnvelope(0, 0, 10, 6));

-- Textures: a PNG's signature, width and height.
SELECT pg3d_set_texture('nature', 'zebra', pg3d_pattern('stripes', 64, kernel => '{{0,2,-1},{-1,1,0},{-2,1,1}}'));
SELECT substr(image, 2, 3), substr(image, 17, 8) FROM nature.pg3d_textures;
SELECT pg3d_pattern('spots', 32, 1) = pg3d_pattern('spots', 32, 1), pg3d_pattern('spots', 32, 1) = pg3d_pattern('spots', 32, 2),
       pg3d_noise_texture(32, 1) = pg3d_noise_texture(32, 1), pg3d_noise_texture(32, 1) = pg3d_noise_texture(32, 2);
SELECT pg3d_pattern(size => 100000);
SELECT pg3d_pattern(kernel => '{1,2}');
SELECT pg3d_noise_texture(colors => '{red}');
SELECT pg3d_noise_texture(colors => '{red,sunset}');

DROP TABLE nature.pane;
SELECT pg3d_drop_project('nature');
