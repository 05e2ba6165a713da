-- What rules build, as instances. The lot is 10 x 6 m.
\i test/sql/spine-begin.psql
CREATE TABLE lots AS SELECT id, ST_Rotate(lot(id * 50), id * 0.7, ST_Centroid(lot(id * 50))) geom FROM generate_series(1, 3) id;
ALTER TABLE lots ADD PRIMARY KEY (id);
SELECT pg3d_set_rules('city', 'rail', $$share := true;
    Lot --> INLINE along(0.2) { true %each : Baluster(index(%p) % 40 = 0) } ENDINLINE IF @share THEN instance() ENDIF Rail;
    Baluster(post boolean) --> PUSH cylinder(0.04, IF post THEN 1.2 ELSE 0.9 ENDIF, 12) color('ivory') Stone POP
        translate(0, 0, -0.1) box(0.15, 0.1, 0.1) setTexture('brick') Foot;$$);
SELECT shapes, problems FROM pg3d_generate('city', 'shared', 'rail', 'lots');
SELECT shapes, problems FROM pg3d_generate('city', 'plain', 'rail', 'lots', params => '{"share": false}');

-- Two originals serve every lot, whatever its turn, and take a fraction of the room.
SELECT count(*) / 4 AS instances FROM city.shared_shapes, pg3d_corners(mesh) GROUP BY model ORDER BY 1;
SELECT (SELECT sum(length(mesh::bytea)) FROM city.plain_shapes) / sum(length(mesh::bytea)) > 10 AS smaller FROM city.shared_shapes;
SELECT jsonb_array_length(gltf -> 'meshes'), jsonb_array_length(jsonb_path_query_array(gltf, '$.nodes[*].mesh')), jsonb_array_length(gltf -> 'textures')
FROM pg3d_export('city', 'shared', 'glb', instancing => 'nodes'),
     LATERAL (SELECT convert_from(substr(content, 21, get_byte(content, 12) + 256 * get_byte(content, 13) + 65536 * get_byte(content, 14)), 'UTF8')::jsonb) j (gltf);

-- A format without instances gets the same corners as without them.
CREATE FUNCTION corners(generation text) RETURNS geometry LANGUAGE sql RETURN (
    SELECT ST_Collect(DISTINCT ST_MakePoint(v[1]::float8, v[2]::float8, v[3]::float8))
    FROM pg3d_export('city', generation, 'obj', origin => here(ST_Point(0, 0))),
         regexp_matches(convert_from(content, 'UTF8'), '^v (\S+) (\S+) (\S+)', 'gn') v WHERE path LIKE '%.obj');
WITH both_ways AS MATERIALIZED (SELECT corners('shared') a, corners('plain') b)
SELECT ST_NPoints(a) > 10000, ST_HausdorffDistance(ST_ClipByBox2D(a, box), ST_ClipByBox2D(b, box)) < 0.002, ST_ZMax(a) - ST_ZMax(b) < 0.002
FROM both_ways, LATERAL (SELECT ST_Expand(ST_GeometryN(b, 1), 1)::box2d box) near;

-- A flat shape, and faces that are no polygons.
SELECT * FROM leaves($$Lot --> instance() A;$$);
SELECT * FROM leaves($$Lot --> INLINE extrude(2) instance(), along(100) ENDINLINE instance() translate(0, 0, 1) A;$$);
\i test/sql/spine-end.psql
