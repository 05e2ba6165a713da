-- The made-up scenes of roofs.md and library.md: generations pictures.roofs, pictures.street and pictures.styles.
SELECT pg3d_create_project('pictures');

CREATE TABLE pictures.plans AS
SELECT n AS id, ST_SetSRID(ST_Translate(outline::geometry, 26 * (n % 4), 30 * (n / 4)), 32629) AS geom
FROM unnest(ARRAY['POLYGON((0 0,18 0,18 7,7 7,7 18,0 18,0 0))', 'POLYGON((6 0,12 0,12 10,18 10,18 18,0 18,0 10,6 10,6 0))',
                  'POLYGON((0 0,6 0,6 11,14 11,14 0,20 0,20 18,0 18,0 0))',
                  'POLYGON((0 0,6 0,6 6,13 6,13 0,19 0,19 18,13 18,13 12,6 12,6 18,0 18,0 0))',
                  'POLYGON((0 0,19 0,19 18,0 18,0 0),(6 6,6 12,13 12,13 6,6 6))',
                  'POLYGON((0 0,18 0,18 9,9 9,9 18,0 18,0 0))', ST_AsText(ST_Buffer('POINT(9 9)'::geometry, 8, 4)),
                  'POLYGON((0 3,19 3,19 14,0 14,0 3))']) WITH ORDINALITY plans (outline, place),
     LATERAL (SELECT place - 1 AS n) numbered;
SELECT pg3d_set_rules('pictures', 'roofs', $$
    Lot --> color('#efe9dc') extrude(4) { hasTag(%p, 'Top') : Top(attr('id', 0)), %rest : Wall };
    Top(id float) --> IF id < 4 THEN roofGable(40) ELSIF id = 4 THEN roofHip(35, 0.5) ELSIF id = 5 THEN roofMansard()
                      ELSIF id = 6 THEN roofDome() ELSE roofVault(height => 3) ENDIF
                      color('#c0694a', hasTag(%p, 'Slope')) Roof;$$);
SELECT pg3d_generate('pictures', 'roofs', 'roofs', 'pictures.plans', key => 'id');

CREATE TABLE pictures.houses AS
SELECT n AS id, 'yes' AS building, 3 + n % 3 / 2 AS levels, ST_MakeEnvelope(9 * n, 7, 9 * n + 9, 18 + n % 2, 32629) AS geom
FROM generate_series(0, 7) n
UNION ALL SELECT 10 + n, 'house', 2, ST_MakeEnvelope(17 * n + 2, -17, 17 * n + 13, -9, 32629) FROM generate_series(0, 3) n
UNION ALL VALUES (20, 'church', NULL::integer, ST_MakeEnvelope(78, 7, 91, 34, 32629)),
                 (21, 'garages', NULL, ST_MakeEnvelope(74, -14, 86, -8, 32629)),
                 (22, 'office', 7, ST_MakeEnvelope(20, 34, 52, 50, 32629));
CREATE TABLE pictures.road AS SELECT 1 AS id, 'SRID=32629;LINESTRING(-5 0, 95 0)'::geometry AS geom;
SELECT pg3d_generate('pictures', 'street', 'osm_buildings', 'pictures.houses', key => 'id',
                     params => '{"lod": 3, "roads": "pictures.road", "pitch": 36, "dormers": 0.6}');

CREATE TABLE pictures.styled AS
SELECT 10 * place + n AS id, style, CASE n WHEN 4 THEN 'house' END AS building, CASE n WHEN 4 THEN 2 ELSE 4 + n % 2 END AS levels,
       ST_Translate(ST_MakeEnvelope(0, 0, 9, 11, 32629), 9 * n + 4 * (n / 4) + 60 * (place % 2), 62 * (1 - place / 2)) AS geom
FROM unnest('{southern,northern,american,modern}'::text[]) WITH ORDINALITY styles (style, number),
     LATERAL (SELECT number - 1 AS place) placed, generate_series(0, 4) n;
CREATE TABLE pictures.roads AS SELECT y AS id, ST_MakeLine(ST_Point(0, y, 32629), ST_Point(120, y, 32629)) AS geom FROM unnest('{-6,56}'::int[]) y;
SELECT pg3d_set_rules('pictures', 'styles', $$import 'osm_buildings'; Lot --> @style := attr('style') Building;$$);
SELECT pg3d_generate('pictures', 'styles', 'styles', 'pictures.styled', key => 'id', seed => 3,
                     params => '{"lod": 3, "roads": "pictures.roads"}');
