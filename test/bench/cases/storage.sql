-- Extruded footprints, stored and indexed, against what a PostGIS user can write today.
CREATE EXTENSION postgis_sfcgal;
SELECT pg3d_set_rules('p', 'blocks', $$Lot --> extrude(double(record(%p), 'height')) Block;$$);

-- time: pg3d, three tables
SELECT pg3d_generate('p', 'tables', 'blocks', 'footprints');
SELECT pg3d_drop_generation('p', 'tables');

-- time: pg3d, shapes
SELECT pg3d_generate('p', 'shapes', 'blocks', 'footprints', store => 'shapes');
SELECT pg3d_drop_generation('p', 'shapes');

CREATE VIEW solids AS
SELECT id, ST_Collect(walls || ST_Force3D(geom, height) || ST_Force3D(ST_Reverse(geom))) AS geom
FROM footprints, LATERAL (SELECT ARRAY(
    SELECT ST_MakePolygon(ST_MakeLine(ARRAY[ST_Force3D(tail), ST_Force3D(head), ST_Force3D(head, height),
                                            ST_Force3D(tail, height), ST_Force3D(tail)]))
    FROM (SELECT ST_StartPoint(edge.geom), ST_EndPoint(edge.geom) FROM ST_DumpSegments(geom) edge OFFSET 0) e (tail, head))) w (walls);

-- time: SQL by hand, shapes
CREATE TABLE shapes AS TABLE solids \;
ALTER TABLE shapes ADD PRIMARY KEY (id) \;
CREATE INDEX ON shapes USING gist (geom);
DROP TABLE shapes;

-- time: SQL by hand, three tables
CREATE TABLE shapes AS TABLE solids \;
CREATE TABLE polygons AS
SELECT id * 100000::bigint + face.path[1] AS id, id AS shape_id, face.geom FROM shapes, ST_Dump(shapes.geom) face \;
CREATE TABLE vertices AS
SELECT (id * 1000::bigint + corner.path[1]) * 100000 + 2 * corner.path[2] + level AS id, ST_Force3D(corner.geom, level * height) AS geom
FROM footprints, ST_DumpPoints(footprints.geom) corner, (VALUES (0), (1)) levels (level) WHERE corner.path[2] > 1 \;
ALTER TABLE shapes ADD PRIMARY KEY (id) \;
ALTER TABLE polygons ADD PRIMARY KEY (id) \;
ALTER TABLE vertices ADD PRIMARY KEY (id) \;
CREATE INDEX ON shapes USING gist (geom) \;
CREATE INDEX ON polygons USING gist (geom) \;
CREATE INDEX ON vertices USING gist (geom);
DROP TABLE shapes, polygons, vertices;

-- time: SFCGAL, shapes
CREATE TABLE shapes AS SELECT id, ST_Extrude(geom, 0, 0, height) AS geom FROM footprints \;
ALTER TABLE shapes ADD PRIMARY KEY (id) \;
CREATE INDEX ON shapes USING gist (geom);

-- ratio: SQL by hand, three tables / pg3d, three tables
-- ratio: SQL by hand, shapes / pg3d, shapes
-- ratio: SFCGAL, shapes / pg3d, shapes
