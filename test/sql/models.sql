\i test/sql/spine-begin.psql

CREATE FUNCTION chunk(kind text, content bytea) RETURNS bytea LANGUAGE sql
RETURN set_byte(set_byte('\x00000000', 0, length(content) % 256), 1, length(content) / 256) || decode(kind, 'escape') || content;

-- A GLB of two triangles, 2 m wide, 1 m deep and 4 m high, with some of its JSON replaced.
CREATE FUNCTION glb(changes jsonb = '{}') RETURNS bytea LANGUAGE sql
RETURN 'glTF\002\000\000\000\000\000\000\000'::bytea || chunk('JSON', convert_to(('{
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
    "accessors": [{"bufferView": 0, "componentType": 5121, "count": 4, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 12}, {"buffer": 0, "byteOffset": 12, "byteLength": 8}],
    "buffers": [{"byteLength": 20}]}'::jsonb || changes)::text, 'UTF8'))
    || chunk('BIN\000', '\x000001 020001 000400 020400 89504e470d0a1a0a');
SELECT pg3d_set_model('city', 'ramp', glb());

SELECT successor, span FROM (VALUES
    ('insert(@m_ramp)'), ('insert(@m_ramp, 8)'), ('insert(@m_ramp, vector3(4, 0, 1))'), ('extrude(3) insert(@m_ramp)'),
    ('insert(@m_ramp) rotate(90, ''Z'') translate(1, 0, 2)'),
    ('extrude(5) { y(normal(%p)) < 0 : Wall }; Wall --> insert(@m_ramp)')) cases (successor),
    leaves('Lot --> ' || successor || ' Out;');

SELECT successor, short(pg3d_volume(mesh), 1), span(geom) FROM (VALUES
    ('box(4, 2, 3)'), ('cylinder(2, 5, 4)'), ('cone(2, 6, 4)'), ('sphere(3, sides => 4)'), ('sphere(1, 4, 360)'),
    ('roofHip(45) box()'), ('extrude(4) cylinder()'), ('extrude(3) cone()'), ('extrude(6) sphere()')) cases (successor),
    LATERAL (SELECT pg3d_set_rules('city', 'solid', 'Lot --> ' || successor || ' Out;')::text || 'solid') compiled (rules),
    pg3d_derive('city', rules, lot());

-- A thousand copies are stored as four points each, and exported as one mesh with a thousand places.
CREATE TABLE spots AS SELECT n AS id, here(ST_Point(n * 3, n % 7)) AS geom FROM generate_series(1, 1000) n;
SELECT pg3d_set_rules('city', 'ramps', 'Spot --> insert(@m_ramp) Ramp;');
SELECT shapes, problems FROM pg3d_generate('city', 'g', 'ramps', 'spots');
SELECT model, count(*) FROM city.g_shapes, pg3d_corners(mesh) GROUP BY 1;
CREATE FUNCTION exported() RETURNS jsonb LANGUAGE sql RETURN (
    SELECT convert_from(substr(content, 21, get_byte(content, 12) + 256 * get_byte(content, 13) + 65536 * get_byte(content, 14)),
                        'UTF8')::jsonb
    FROM pg3d_export('city', 'g', 'glb', instancing => 'nodes'));
SELECT jsonb_array_length(gltf -> 'meshes'), jsonb_array_length(jsonb_path_query_array(gltf, '$.nodes[*].mesh')) FROM exported() gltf;

-- Files as other programs write them.
SELECT pg3d_set_model('city', 'ramp', glb('{"extensionsRequired": ["KHR_materials_pbrSpecularGlossiness", "KHR_lights_punctual"],
    "materials": [{"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 0, 1, 1], "glossinessFactor": 0.75}}}]}'));
SELECT exported() #> '{materials,0,extensions}', exported() -> 'extensionsUsed';
SELECT substring(convert_from(content, 'UTF8') FROM 'Kd [ .0-9]*') FROM pg3d_export('city', 'g', 'obj') WHERE path LIKE '%.mtl';
SELECT pg3d_set_model('city', 'ramp', glb('{"nodes": [{"children": [1], "scale": [0.5, 0.5, -0.5]},
                                                      {"mesh": 0, "translation": [9, 9, 9], "rotation": [0.70710678, 0, 0, 0.70710678]}]}'));
SELECT span FROM leaves('Lot --> insert(@m_ramp) Out;');

SELECT pg3d_set_model('city', 'bad', 'solid cube');
SELECT pg3d_set_model('city', 'bad', substr(glb(), 1, 100));
SELECT pg3d_set_model('city', 'bad', glb('{"extensionsRequired": ["KHR_draco_mesh_compression"]}'));
SELECT pg3d_set_model('city', 'bad', glb('{"buffers": [{"uri": "ramp.bin"}]}'));
SELECT pg3d_set_model('city', 'bad', glb('{"nodes": [{"children": [0]}]}'));
SELECT pg3d_set_model('city', 'bad', glb('{"nodes": [{}]}'));
SELECT pg3d_set_model('city', 'bad', glb('{"materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
                                           "textures": [{"source": 0}], "images": [{"bufferView": 1}]}'));
\i test/sql/outlines.psql
SELECT successor, gives(successor, outline('lot')) FROM (VALUES
    ('insert(@m_ramp, 0)'), ('insert(''no'' || ''ne'')'), ('box(1, 0, 1)'), ('box()'), ('cone(1, 1, 2)')) cases (successor);
\i test/sql/spine-end.psql
