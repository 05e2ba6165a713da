-- On a Citus coordinator: derives a table on the workers' shards, into leaves that lie beside their footprints.
-- It makes <project>.footprints and <project>.leaves, both distributed by tile. `srid` is a CRS in metres.
-- psql -v project=... -v rules=... -v schema=... -v source=... -v key=id -v srid=... -v tile_size=1000 -f citus.sql
\set ON_ERROR_STOP on

-- A tile's number, from the least corner of a row's box.
CREATE TABLE :"project".footprints (tile bigint, source_id text, attributes jsonb, geom geometry);
SELECT create_distributed_table(format('%I.footprints', :'project'), 'tile');
INSERT INTO :"project".footprints
SELECT coalesce(floor(ST_XMin(place) / :tile_size)::bigint * 1000000000 + floor(ST_YMin(place) / :tile_size)::bigint, 0),
       t.:"key", to_jsonb(t) - 'geom', geom
FROM :"schema".:"source" t, ST_Transform(geom, :srid) place;

CREATE TABLE :"project".leaves (tile bigint, source_id text, symbol text, mesh pg3d_mesh, geom geometry);
SELECT create_distributed_table(format('%I.leaves', :'project'), 'tile', colocate_with => format('%I.footprints', :'project'));

-- With the same layer, key and srid, chance and geometry are those of pg3d_generate. With pg3d_derive in the select
-- list, Citus runs the whole INSERT on each shard; in FROM, it would pass the leaves through temporary files.
INSERT INTO :"project".leaves
SELECT tile, source_id, (leaf).* FROM (
    SELECT tile, source_id,
           pg3d_derive(:'project', :'rules', geom, attributes, key => source_id, layer => :'source', srid => :srid) leaf
    FROM :"project".footprints) derived;
CREATE INDEX ON :"project".leaves USING gist (geom);
