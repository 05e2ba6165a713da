-- Textures, their coordinates, and materials.
\i test/tools/sample.psql
CREATE FUNCTION sample.corners(operations text, source text = 'sample.lot') RETURNS TABLE (corner text, uv text, normal text, color text)
LANGUAGE plpgsql AS $$
BEGIN
    CALL sample.run(format('Lot --> %s Out;', operations), source);
    RETURN QUERY SELECT DISTINCT format('%s %s %s', round(x::numeric), round(y::numeric), round(z::numeric)) COLLATE "C",
        format('%s %s', trim_scale(round(u::numeric, 3)), trim_scale(round(v::numeric, 3))) COLLATE "C",
        format('%s %s %s', round(nx::numeric, 2), round(ny::numeric, 2), round(nz::numeric, 2)) COLLATE "C", c.color
    FROM sample.g_shapes, pg3d_corners(mesh) c ORDER BY 1, 2, 3;
END $$;
-- At the corners (0 0), (0 6), (10 0) and (10 6).
SELECT o, (SELECT string_agg(uv, ', ') FROM sample.corners('setTexture(@t_arrow) ' || o)) AS uvs FROM unnest(ARRAY[
    '', 'setUV(2, 3)', 'setUV(2, 3) setUV()', 'scaleUV(3, 0)', 'setUV(2, 3) scaleUV(2, -1)', 'rotateUV(90)', 'rotateUV(90) rotateUV(90)',
    'scaleUV(2, 3) rotateUV(90)', 'setUV(2, 3) rotateUV(90)', 'rotateUV(90, false)', 'surfaceOptimize()', 'surfaceOptimize(5, 2)']) o;
SELECT sample.value('1', o) FROM unnest(ARRAY['setUV(0, 1)', 'scaleUV(1e300, 1)', 'material(opacity => 50)']) o;

-- Two slopes of 45 degrees meet in a ridge, one of them cut in two. Where they meet, the normal is upright.
CREATE TABLE sample.ridge AS SELECT 'MULTIPOLYGON Z(((0 0 0,4 0 4,4 2 4,0 0 0)),((0 0 0,4 2 4,0 2 0,0 0 0)),
    ((4 0 4,8 0 0,8 2 0,4 2 4,4 0 4)))'::geometry AS geom;
SELECT * FROM sample.corners('setTexture(@t_arrow) surfaceOptimize()', 'sample.ridge');
SELECT * FROM sample.corners('sliceX([2, %f], [''A'', ''B'']) surfaceOptimize(width(scope(%p)), 3)');
SELECT count(DISTINCT normal) AS "a box keeps its six normals" FROM sample.corners('extrude(3) surfaceOptimize(2, 2)');

-- Vertices are read before the operation changes them.
SELECT corner, color FROM sample.corners('color(''navy'') colorVertex(rgba(100 * u(uv(%v)), 200 * v(uv(%v)), b(rgba(%v))), x(position(%v)) > 0)');
SELECT corner, color FROM sample.corners('colorVertex(''red'', y(position(%v)) > 0) material(opacity => 0.2)');
SELECT sample.value('[texture(%s), text(rgba(firstPolygon(%s)))]', $$material('red', @t_arrow) material(opacity => 0.5) material(roughness => 1)$$);

CALL sample.run($$Lot --> material(roughness => 0.25, metalness => 1, emission => 'white') extrude(1) Out;$$);
SELECT material #> '{pbrMetallicRoughness,roughnessFactor}' AS roughness, coalesce(material #> '{pbrMetallicRoughness,metallicFactor}', '1') AS metalness,
       material -> 'emissiveFactor' AS emission
FROM pg3d_export('sample', 'g', 'glb'),
     jsonb_array_elements(convert_from(substr(content, 21, get_byte(content, 12) + 256 * get_byte(content, 13)), 'UTF8')::jsonb -> 'materials') material;

SELECT pg3d_set_boundary('sample', 'town', ST_MakeEnvelope(-100, -20, 100, 60));
SELECT sample.value('area(@b_town)');
SELECT * FROM sample.leaves($$Lot --> createSkybox(@b_town) color('blue', hasTag(%p, 'Top') AND z(normal(%p)) = -1) Sky;$$);
SELECT sample.value('volume(%s)', 'createSkybox(@b_town)') AS "it faces inward";

SELECT pg3d_set_texture('sample', 'bad', 'GIF89a');
SELECT pg3d_set_texture('sample', 'bad', substr(image, 1, 200)) FROM sample.pg3d_textures;
SELECT pg3d_set_texture('sample', 'bad', overlay(image PLACING '\x00004001' FROM 17)) FROM sample.pg3d_textures;
SELECT pg3d_set_texture('sample', 'bad', NULL);
SELECT pg3d_drop_texture('sample', 'arrow');
CALL sample.run('Lot --> setTexture(@t_arrow) Out;');
DROP SCHEMA sample CASCADE;
