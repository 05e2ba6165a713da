-- Results are ordinary tables: what users add to them holds for the rows that pg3d writes.
\i test/sql/spine-begin.psql
CREATE TABLE lots AS SELECT id, 9 AS h, lot(id * 20) AS geom FROM generate_series(1, 5) id;
ALTER TABLE lots ADD PRIMARY KEY (id);
SELECT pg3d_set_rules('city', 'tall', $$Lot --> extrude(attr('h', 9)) Mass;$$);
CREATE PROCEDURE again(how text, store text = 'all', srid integer = NULL) LANGUAGE plpgsql AS $$
BEGIN
    CASE how
    WHEN 'refresh' THEN PERFORM pg3d_refresh('city', 'g');
    WHEN 'replace' THEN PERFORM pg3d_generate('city', 'g', 'tall', 'lots', replace => true, store => store, srid => srid, workers => 2);
    WHEN 'tiles' THEN CALL pg3d_generate_tiles('city', 'g', 'tall', 'lots', replace => true, store => store, tile_size => 50);
    END CASE;
END $$;
CALL again('replace');

-- Generated columns, defaults, sequences, triggers, checks and indexes.
CREATE TABLE seen (what text);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO seen VALUES (TG_OP); RETURN NULL; END $$;
ALTER TABLE city.g_shapes ADD top float8 GENERATED ALWAYS AS (ST_ZMax(geom)) STORED, ADD status text NOT NULL DEFAULT 'new',
                          ADD number serial, ADD CONSTRAINT low CHECK (ST_ZMax(geom) < 100);
CREATE INDEX by_status ON city.g_shapes (status);
CREATE TRIGGER each_row AFTER INSERT OR DELETE ON city.g_polygons FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER emptied AFTER TRUNCATE ON city.g_polygons EXECUTE FUNCTION note();
CREATE VIEW state AS SELECT sum(top), count(DISTINCT number), (SELECT count(*) FROM city.g_shapes WHERE status = 'new') AS new,
    (SELECT string_agg(n || ' ' || what, ', ' ORDER BY what) FROM (SELECT what, count(*) FROM seen GROUP BY 1) s (what, n))
    FROM city.g_shapes;
SET enable_seqscan = off;
UPDATE lots SET h = 20 WHERE id = 1;
CALL again('refresh');
TABLE state;
CALL again('replace');
TABLE state;
CALL again('tiles');
TABLE state;
SELECT indexname FROM pg_indexes WHERE schemaname = 'city' AND tablename = 'g_shapes' ORDER BY 1;
RESET enable_seqscan;
UPDATE lots SET h = 200 WHERE id = 1;
\set VERBOSITY terse
CALL again('refresh');
CALL again('replace');
CALL again('tiles');
TABLE state;
UPDATE lots SET h = 9;

-- Another store or CRS keeps the tables, and refuses to drop what a user added.
DROP VIEW state;
ALTER TABLE city.g_shapes DROP top;
CREATE INDEX by_color ON city.g_polygons (color);
CALL again('replace', 'shapes');
CALL again('tiles', 'shapes');
DROP INDEX city.by_color;
DROP FUNCTION note CASCADE;
GRANT SELECT ON city.g_polygons TO pg_monitor;
CALL again('tiles', 'shapes');
CALL again('replace', 'merged', 3763);
SELECT count(*), min(ST_SRID(geom)), has_table_privilege('pg_monitor', 'city.g_polygons', 'SELECT') FROM city.g_polygons;
CALL again('replace', 'all', 32629);
SELECT count(*), min(ST_SRID(geom)), to_regclass('city.by_status'), min(status) FROM city.g_shapes;
SELECT tablename, count(*) FROM pg_indexes WHERE schemaname = 'city' AND tablename LIKE 'g%' GROUP BY 1 ORDER BY 1;
ALTER TABLE city.g_vertices ALTER geom TYPE geometry(PointZ, 4326) USING ST_Transform(geom, 4326);
CALL again('replace');
SELECT pg3d_drop_generation('city', 'g');
CALL again('replace');

-- Foreign keys among the tables hold. One from outside stops a replace, and never comes to mean another building.
ALTER TABLE city.g_shapes ADD FOREIGN KEY (feature_id) REFERENCES city.g_features;
ALTER TABLE city.g_problems ADD FOREIGN KEY (feature_id) REFERENCES city.g_features;
ALTER TABLE city.g_polygons ADD FOREIGN KEY (shape_id) REFERENCES city.g_shapes;
CALL again('replace');
CREATE TABLE notes (feature bigint REFERENCES city.g_features ON DELETE CASCADE, about text);
INSERT INTO notes SELECT id, source_id FROM city.g_features;
DELETE FROM lots WHERE id = 1;
CALL again('replace');
CALL again('tiles');
CALL again('refresh');
SELECT string_agg(about, ' ' ORDER BY about) FROM notes JOIN city.g_features ON (id, source_id) = (feature, about);
ALTER TABLE notes DROP CONSTRAINT notes_feature_fkey, ADD FOREIGN KEY (feature) REFERENCES city.g_features INITIALLY DEFERRED;
DELETE FROM notes WHERE feature > 4;
SELECT pg3d_set_rules('city', 'tall', $$Lot --> extrude(double(record(%p), 'h')) Mass;$$);
CALL again('refresh');
DROP TABLE notes;

-- Tiles keep the old city until the new one is whole, through a failure and a pause.
SELECT pg3d_set_rules('city', 'misspelt', $$Lot --> extrude(double(record(%p), 'hieght')) Mass;$$);
CREATE VIEW city_now AS SELECT count(*), max(ST_ZMax(geom)), (SELECT string_agg(name || ' ' || rules, ', ') FROM pg3d_parts('city'),
    jsonb_extract_path_text(details, 'rules') rules WHERE kind = 'generation') FROM city.g_shapes;
CALL pg3d_generate_tiles('city', 'g', 'misspelt', 'lots', replace => true);
TABLE city_now;
CALL pg3d_generate_tiles('city', 'g', 'block', 'lots', replace => true, tile_size => 50, max_tiles => 1);
TABLE city_now;
SELECT count(*) FROM pg3d_export('city', 'g', 'glb');
SELECT tiles, tiles_done, finished FROM pg3d_tile_progress('city', 'g');
CALL pg3d_generate_tiles('city', 'g', 'block', 'lots', tile_size => 50);
TABLE city_now;
SELECT tiles, tiles_done, finished FROM pg3d_tile_progress('city', 'g');
SELECT added, changed, deleted, reason FROM pg3d_refresh('city', 'g');
CALL pg3d_generate_tiles('city', 'g', 'block', 'lots', replace => true, max_tiles => 0);
CALL again('replace');
SELECT count(*) FROM pg_class WHERE relname LIKE '%~new%';
SELECT FROM pg3d_generate('city', 'g~new', 'block', 'lots');
DROP VIEW city_now;

-- A copy is the user's.
CREATE TABLE city.g_tiles (LIKE city.g_shapes INCLUDING ALL);
SELECT pg3d_create_source('city', 'plots', 'TABLE lots');
CREATE TABLE city.survey (LIKE city.plots INCLUDING ALL);
COMMENT ON TABLE city.survey IS 'Mine.';
CALL again('replace');
SELECT name, custom FROM pg3d_sources('city') WHERE schema = 'city';
SELECT pg3d_drop_project('city');
SELECT relname FROM pg_class WHERE relnamespace = 'city'::regnamespace AND relkind = 'r' ORDER BY 1;
\i test/sql/spine-end.psql
