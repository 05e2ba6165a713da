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
