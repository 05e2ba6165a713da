-- The operations for detail: on many small outlines, and on one huge one at two sizes, ten times apart.
CREATE TABLE parcels AS SELECT * FROM footprints ORDER BY id LIMIT 5000;
CREATE TABLE small AS SELECT ST_Buffer(ST_Point(0, 0), 5000, 1000) AS geom;
CREATE TABLE large AS SELECT ST_Buffer(ST_Point(0, 0), 50000, 10000) AS geom;
CREATE FUNCTION make(successor text, source text = 'parcels') RETURNS void LANGUAGE sql AS $$
    SELECT pg3d_set_rules('p', 'r', 'Lot --> ' || successor || ' Out;');
    SELECT pg3d_generate('p', 'g', 'r', source, store => 'merged', replace => true, on_problem => 'error');
$$;
SELECT make('');
-- time: 5,000 outlines: extrude
SELECT make('extrude(4)');
-- time: 5,000 outlines: rhythm
SELECT make($$extrude(4) repeatX([0.5, 2.5%f, 0.5], ['Pier', 'Bay', 'Pier'], hasTag(%p, 'Side'))$$);
-- time: 5,000 outlines: rhythm and arches
SELECT make($$extrude(4) repeatX([0.5, 2.5%f, 0.5], ['Pier', 'Bay', 'Pier'], hasTag(%p, 'Side')) cutArch(hasTag(%p, 'Bay'))$$);
-- time: 5,000 outlines: cornice
SELECT make('outline() sweep([0, 0, 0.5, 0.5, 0], [-0.5, 0, 0, -0.1, -0.5])');
-- time: 5,000 outlines: lathe
SELECT make('lathe([1, 2, 0.5], [0, 1, 3])');
-- time: 5,000 outlines: wrapUV and smooth
SELECT make('extrude(4) setTexture(@t_brick) wrapUV(1, 1) smooth()');
-- time: 5,000 outlines: offset and merge
SELECT make('offset(1) merge()');
-- time: 5,000 outlines: gables under an overhang
SELECT make('roofGable(35, 0.4)');
-- time: 4,000 points: edges, merge, sweep, wrapUV and smooth
SELECT make('edges() merge() sweep([0, 0, 1, 0], [0, 1, 1, 0]) wrapUV(1, 1) smooth()', 'small');
-- time: 40,000 points: edges, merge, sweep, wrapUV and smooth
SELECT make('edges() merge() sweep([0, 0, 1, 0], [0, 1, 1, 0]) wrapUV(1, 1) smooth()', 'large');
