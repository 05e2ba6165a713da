-- Roofs on one core, without storage: the first 40,000 footprints, which have six sides unless TABLE names others.
CREATE TABLE some_lots AS SELECT * FROM footprints ORDER BY id LIMIT 40000;
ALTER TABLE some_lots ADD PRIMARY KEY (id);
SELECT pg3d_set_rules('p', name, 'Lot --> ' || roof || ' NIL;')
FROM (VALUES ('none', ''), ('hip', 'roofHip(30)'), ('gable', 'roofGable(30, 0.4)'), ('mansard', 'roofMansard()'))
     forms (name, roof);
SELECT pg3d_generate('p', 'warm', 'hip', 'some_lots', workers => 0);

-- time: 40,000 outlines, no roof
SELECT pg3d_generate('p', 'none', 'none', 'some_lots', workers => 0);
-- time: 40,000 hip roofs
SELECT pg3d_generate('p', 'hip', 'hip', 'some_lots', workers => 0);
-- time: 40,000 gable roofs with overhangs
SELECT pg3d_generate('p', 'gable', 'gable', 'some_lots', workers => 0);
-- time: 40,000 mansard roofs
SELECT pg3d_generate('p', 'mansard', 'mansard', 'some_lots', workers => 0);

CREATE TABLE coast AS
SELECT 1 AS id, ST_SetSRID(ST_MakePolygon(ST_MakeLine(
           ST_Point(500000 + reach * cos(turn), 4500000 + reach * sin(turn)) ORDER BY n)), 32629) AS geom
FROM generate_series(0, 50000) n,
     LATERAL (SELECT 2 * pi() * (n % 50000) / 50000, 2000 + 3 * sin((n % 50000) ^ 2)) point (turn, reach);
-- time: a hip roof on 50,000 points
SELECT pg3d_generate('p', 'coast', 'hip', 'coast', on_problem => 'error');
