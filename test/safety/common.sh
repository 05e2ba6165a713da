# shellcheck shell=bash
# Gives a script of this folder a database of its own, with project "p" and its generation "g" of table "lots".
# shellcheck source=test/lifecycle/common.sh
. test/lifecycle/common.sh
export PGDATABASE=${0##*/}
createdb
sql >/dev/null <<'SQL'
CREATE EXTENSION pg3d CASCADE;
CREATE EXTENSION postgis_raster;
CREATE TABLE lots AS SELECT id, 6 + id % 9 AS height,
    ST_MakeEnvelope(500000 + id % 20 * 12, id / 20 * 12, 500010 + id % 20 * 12, 8 + id / 20 * 12, 32629) AS geom
FROM generate_series(1, 400) id;
ALTER TABLE lots ADD PRIMARY KEY (id);
CREATE VIEW one AS SELECT * FROM lots WHERE id = 1;
SELECT pg3d_create_project('p'), pg3d_set_rules('p', 'house', $$
    Lot --> extrude(attr('height', 9)) { hasTag(%p, 'Side') %each : Wall, hasTag(%p, 'Top') : Roof };
    Roof --> roofHip(30, 0.4) report('roof', area(%p)) Tiles;
    Wall --> IF hasInFront(%s, 'Wall', 3) THEN Blind ELSE Open ENDIF;$$);
SELECT pg3d_generate('p', 'g', 'house', 'lots');
SQL
