-- A grid of blocks.
CREATE TABLE buildings AS
SELECT i * 10 + j AS id, 6 + (i * 7 + j * 3) % 5 * 3 AS height,
       ST_MakeEnvelope(500000 + i * 24, 4550000 + j * 20, 500016 + i * 24, 4550012 + j * 20, 32629) AS geom
FROM generate_series(0, 9) i, generate_series(0, 9) j;

SELECT pg3d_create_project('demo');
SELECT pg3d_set_rules('demo', 'blocks', $$
    Lot --> extrude(double(record(%s), 'height')) { hasTag(%p, 'Top') : Roof, %rest : Walls };
    Roof --> color('#a5533c') Tiles;
$$);
SELECT * FROM pg3d_generate('demo', 'town', 'blocks', source => 'buildings', key => 'id');
