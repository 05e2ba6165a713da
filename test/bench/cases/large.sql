-- Ten times the rows. With little memory for sorting, what remains of the peak is pg3d's own.
SET maintenance_work_mem = '64MB';
SELECT pg3d_set_rules('p', 'blocks', $$Lot --> extrude(double(record(%p), 'height')) Block;$$);
CREATE TABLE small AS SELECT id, height, geom::geometry(Polygon, 32629) FROM lots(142703);
CREATE TABLE large AS SELECT id, height, geom::geometry(Polygon, 32629) FROM lots(1427030);
ALTER TABLE small ADD PRIMARY KEY (id);
ALTER TABLE large ADD PRIMARY KEY (id);
VACUUM ANALYZE small, large;

-- time: 142,703 shapes
SELECT pg3d_generate('p', 'small', 'blocks', 'small', store => 'shapes');
-- time: 1,427,030 shapes
SELECT pg3d_generate('p', 'large', 'blocks', 'large', store => 'shapes');
-- ratio: 1,427,030 shapes / 142,703 shapes

-- What storage alone does with ten times the rows.
-- time: copying and indexing 142,703 finished shapes
CREATE TABLE small_copy WITH (toast_tuple_target = 8160) AS TABLE p.small_shapes \;
ALTER TABLE small_copy ADD PRIMARY KEY (id) \;
CREATE INDEX ON small_copy USING gist (geom);
-- time: copying and indexing 1,427,030 finished shapes
CREATE TABLE large_copy WITH (toast_tuple_target = 8160) AS TABLE p.large_shapes \;
ALTER TABLE large_copy ADD PRIMARY KEY (id) \;
CREATE INDEX ON large_copy USING gist (geom);
-- ratio: copying and indexing 1,427,030 finished shapes / copying and indexing 142,703 finished shapes
