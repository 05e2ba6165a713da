-- Made-up tables for the manual's examples: `buildings`, `roads` and the ground `dem`, 400 m across.
CREATE EXTENSION IF NOT EXISTS pg3d CASCADE;
CREATE EXTENSION IF NOT EXISTS postgis_raster;

CREATE TABLE dem AS
SELECT pg3d_terrain(ST_MakeEnvelope(499950, 4549950, 500450, 4550450, 32629), 5, relief => 40, size => 400) AS rast;

CREATE TABLE roads AS SELECT * FROM pg3d_streets(ST_MakeEnvelope(500000, 4550000, 500400, 4550400, 32629), 'organic');

-- Each block is cut into plots, with a house on the street side of each.
SELECT pg3d_create_project('sample');
SELECT pg3d_set_rules('sample', 'plots', $$
    Block --> offset(-7) { hasTag(%p, 'Inside') : subdivide(300, 8) { NOT hasTag(%p, 'Inner') %each : Plot } };
    Plot  --> setback(11, 0, 0, 0) { hasTag(%p, 'Border') %each : House };$$);

CREATE TABLE buildings (id serial PRIMARY KEY, name text, height float8, geom geometry(MultiPolygon, 32629));
INSERT INTO buildings (geom)
SELECT ST_Force2D(house.geom)
FROM pg3d_blocks((SELECT ST_Collect(geom) FROM roads)) block, pg3d_derive('sample', 'plots', block.geom) house
WHERE symbol = 'House' AND ST_Area(house.geom) > 40;
UPDATE buildings SET name = 'No. ' || id, height = 7 + id % 4 * 3;
CREATE INDEX ON buildings USING gist (geom);
SELECT pg3d_drop_project('sample');
