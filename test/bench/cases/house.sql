-- Derivation without storage: a detailed house, on one core and on two.
\set rules `cat :'rules_file'`
SELECT pg3d_set_texture('p', name[1], pg3d_noise_texture(16)) FROM regexp_matches(:'rules', '@t_(\w+)', 'g') name;
SELECT pg3d_set_rules('p', 'house', :'rules');
CREATE TABLE plots AS
SELECT n AS id, 10.0 AS height, ST_MakeEnvelope(500000 + n % 50 * 30, 4500000 + n / 50 * 30, 500020 + n % 50 * 30, 4500016 + n / 50 * 30, 32629) AS geom
FROM generate_series(1, 1000) n;
SET max_parallel_workers_per_gather = 0;
SELECT count(*) FROM plots, pg3d_derive('p', 'house', geom, '{"height": 10}') WHERE id = 1;

-- time: 1,000 houses through pg3d_derive
SELECT count(*) FROM plots, pg3d_derive('p', 'house', geom, '{"height": 10}');

-- Every shape is derived and none is kept.
SELECT pg3d_set_rules('p', 'vanishing', :'rules' || string_agg(DISTINCT format(E'\n%s --> NIL;', symbol), ''))
FROM plots, pg3d_derive('p', 'house', geom, '{"height": 10}') WHERE id <= 10;
INSERT INTO plots SELECT id + 1000 * copy, height, ST_Translate(geom, 2000 * copy, 0) FROM plots, generate_series(1, 3) copy;
-- time: 4,000 houses, one process
SELECT pg3d_generate('p', 'one', 'vanishing', 'plots', workers => 0);
-- time: 4,000 houses, two processes
SELECT pg3d_generate('p', 'two', 'vanishing', 'plots', workers => 1);
-- ratio: 4,000 houses, one process / 4,000 houses, two processes
