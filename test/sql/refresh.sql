\set ECHO none
\i test/sql/scale-begin.psql
\set ECHO all
CREATE FUNCTION refresh(name text, keys text[] = NULL) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    r record := pg3d_refresh('s', name, keys);
BEGIN
    RETURN format('+%s ~%s -%s, derived %s, differences %s', r.added, r.changed, r.deleted, r.rederived, differences(name));
END $$;

-- Without context, only the edited rows. A column that no rule reads is no edit.
SELECT FROM pg3d_generate('s', 'g', 'plain', source => 'lots');
SELECT refresh('g');
CREATE TABLE before AS SELECT id, source_id FROM g_shapes;
UPDATE lots SET note = 'painted';
UPDATE lots SET height = 40 WHERE id IN (5, 6);
DELETE FROM lots WHERE id = 7;
INSERT INTO lots VALUES (1000, 5, NULL, lot(400, 0));
SELECT differences('g') > 0;
SELECT refresh('g');
SELECT string_agg(source_id, ' ' ORDER BY source_id) FROM before WHERE id NOT IN (SELECT id FROM g_shapes);
-- Problems come and go.
UPDATE lots SET geom = NULL WHERE id = 1000;
UPDATE lots SET height = NULL WHERE id = 5;
SELECT refresh('g');
DELETE FROM lots WHERE id = 1000;
UPDATE lots SET height = 9 WHERE id = 5;
SELECT refresh('g');

-- With keys, only those are looked at.
UPDATE lots SET height = 41 WHERE id IN (10, 11);
SELECT added, changed, deleted FROM pg3d_refresh('s', 'g', '{10,12,NULL,"no such \" key"}');
SELECT added, changed, deleted FROM pg3d_refresh('s', 'g', '{}');
SELECT refresh('g', '{11}');
SET enable_seqscan = off;
BEGIN;
SELECT seq_scan AS scans FROM pg_stat_xact_user_tables WHERE relid = 'lots'::regclass \gset
UPDATE lots SET height = 42 WHERE id = 11;
SELECT changed FROM pg3d_refresh('s', 'g', '{11}');
SELECT seq_scan - :scans FROM pg_stat_xact_user_tables WHERE relid = 'lots'::regclass;
-- Readers wait only for ACCESS EXCLUSIVE, and no refresh takes it: not even of everything.
SELECT FROM pg3d_set_rules('s', 'plain', $$Lot --> extrude(double(record(%p), 'height')) Block;$$);
SELECT rederived, reason FROM pg3d_refresh('s', 'g');
SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'AccessExclusiveLock' AND relation IS NOT NULL;
COMMIT;
RESET enable_seqscan;
SELECT refresh('g');
SELECT count(*) FROM pg_trigger WHERE tgrelid = 'lots'::regclass;

-- Lot 42's walls can be seen by its twin 43 and, across a 10 m gap, by 41.
SELECT FROM pg3d_generate('s', 'w', 'walls', source => 'lots');
UPDATE lots SET height = 3 WHERE id = 42;
SELECT refresh('w');
-- A neighbour that changed unannounced is noticed, with its own neighbours.
UPDATE lots SET height = 4 WHERE id IN (42, 41);
SELECT refresh('w', '{42}');

-- Rows that share a key, rows without one, and a source in degrees.
CREATE VIEW degrees AS SELECT id / 2 AS pair, height, ST_Transform(geom, 4326) AS geom FROM lots WHERE id < 120;
SELECT FROM pg3d_generate('s', 'pairs', 'walls', source => 'degrees', key => 'pair', store => 'shapes', trace => true);
SELECT FROM pg3d_generate('s', 'keyless', 'walls', source => 'degrees', store => 'merged');
UPDATE lots SET height = 30 WHERE id = 60;
SELECT refresh('pairs'), refresh('keyless');

-- An edit travels on through two rows that share a key.
CREATE TABLE relay AS SELECT key, lot(n * 25, 0) AS geom FROM unnest('{a,b,b,c}'::text[]) WITH ORDINALITY t (key, n);
SELECT FROM pg3d_generate('s', 'relayed', 'chain', source => 'relay', key => 'key');
DELETE FROM relay WHERE key = 'a';
SELECT refresh('relayed');

-- An edit spreads only as far as it changes what others asked about, and a long row depends only on where it looked.
CREATE TABLE town AS SELECT id, height, geom FROM lots WHERE id BETWEEN 100 AND 299;
CREATE TABLE river AS SELECT ST_MakeLine(ST_Centroid(lot(-20, 100)), ST_Centroid(lot(-20, 380))) AS geom
UNION ALL SELECT ST_MakeLine(ARRAY[ST_Centroid(lot(-400, -400)), ST_Centroid(lot(-400, 900)), ST_Centroid(lot(900, 900))]);
SELECT FROM pg3d_set_rules('s', 'banks', $$
    layer river --> loadSource('river') { true %row : River };
    River --> along(20) { true %each : Post };
    Post  --> IF hasNear(%s, 'Plot', 30) THEN Quay ELSE Reed ENDIF;
    Lot   --> Plot House;
    House --> extrude(attr('height', 0) + countNear(%s, 'Plot', 30)) Block; $$);
SELECT FROM pg3d_generate('s', 'banks', 'banks', source => 'town', key => 'id', start => 'Lot');
UPDATE town SET height = 40 WHERE id = 200;
SELECT refresh('banks');
DELETE FROM town WHERE id = 210;
SELECT rederived BETWEEN 5 AND 30 FROM pg3d_refresh('s', 'banks');
SELECT count(*) FROM banks_features WHERE layer = 'river' AND id > 202;
DELETE FROM town WHERE id = 200;
SELECT rederived BETWEEN 5 AND 30 FROM pg3d_refresh('s', 'banks');
SELECT count(*), differences('banks') FROM banks_features WHERE layer = 'river' AND id > 202;

-- Seeded random edits: raise, move, widen, delete, add. Each round counts differences, and refreshes of everything.
CREATE FUNCTION edit(round integer) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    keys integer[];
    dice integer[];
BEGIN
    FOR i IN 1..1 + round % 4 LOOP
        dice := ARRAY(SELECT ('x' || left(md5(format('%s %s %s', round, i, n)), 6))::bit(24)::integer FROM generate_series(1, 4) n);
        keys := keys || dice[1] % 420;
        IF dice[2] % 5 = 0 THEN
            DELETE FROM lots WHERE id = keys[i];
        ELSIF dice[2] % 5 = 1 THEN
            UPDATE lots SET height = 3 + dice[3] % 20 WHERE id = keys[i];
        ELSE
            INSERT INTO lots VALUES (keys[i], 8, NULL, lot(dice[3] % 30 * 10, dice[4] % 20 * 25, 10 + dice[2] % 3 * 10))
            ON CONFLICT (id) DO UPDATE SET geom = excluded.geom;
        END IF;
    END LOOP;
    RETURN keys;
END $$;
CREATE FUNCTION trial(name text, rounds integer, OUT differences bigint, OUT whole bigint, OUT local boolean)
LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
    keys text[];
    r record;
BEGIN
    SELECT 0, 0, true INTO differences, whole, local;
    FOR round IN 1..rounds LOOP
        keys := edit(round + 100 * ascii(name));
        SELECT * INTO r FROM pg3d_refresh('s', name, CASE WHEN round % 2 = 0 THEN keys END, workers => round % 3 / 2);
        differences := differences + s.differences(name);
        whole := whole + (r.reason IS NOT NULL)::integer;
        local := local AND (r.reason IS NOT NULL OR r.rederived < 380);
    END LOOP;
END $$;
SELECT FROM pg3d_generate('s', 'a', 'walls', source => 'lots', seed => 7);
SELECT * FROM trial('a', 8);
SELECT FROM pg3d_generate('s', 'c', 'chain', source => 'lots', params => '{"reach": 16}');
SELECT * FROM trial('c', 12);
SELECT FROM pg3d_set_boundary('s', 'centre', ST_Buffer(lot(150, 250), 110));
SELECT FROM pg3d_generate('s', 'b', 'walls', source => 'lots', boundary => 'centre');
SELECT * FROM trial('b', 8);
SELECT FROM pg3d_generate('s', 'd', 'chain', source => 'lots', boundary => 'centre', store => 'shapes');
SELECT * FROM trial('d', 8);

-- Rows outside a boundary are context: 2 and 3 share a wall, and only 2 is inside.
TRUNCATE lots;
INSERT INTO lots SELECT i, 9, NULL, lot(i * 10, 0) FROM generate_series(0, 9) i;
SELECT FROM pg3d_set_boundary('s', 'centre', lot(1, 0, 25));
SELECT refresh('b');
UPDATE lots SET height = 5 WHERE id = 3;
SELECT refresh('b');
SELECT sum(pg3d_area(mesh)) FROM b_shapes WHERE symbol = 'Party' AND source_id = '2';

-- A row that throws a shape far away, where another sees it.
SELECT FROM pg3d_set_rules('s', 'throw', $$
    Lot --> Look translate(double(record(%p), 'height'), 0, 0) Ball;
    Look --> IF hasNear(%s, 'Ball', 1) THEN Hit ENDIF; $$);
INSERT INTO lots VALUES (50, 0, NULL, lot(900, 0));
SELECT FROM pg3d_generate('s', 't', 'throw', source => 'lots');
UPDATE lots SET height = 900 WHERE id = 0;
SELECT refresh('t'), (SELECT count(*) FROM t_shapes WHERE symbol = 'Hit' AND source_id = '50');
UPDATE lots SET height = 700 WHERE id = 0;
SELECT refresh('t');

-- existsAny sees the whole city, and a layer that is one shape is refreshed whole.
CREATE TABLE parks AS SELECT 1 AS id, lot(5000, 0) AS geom UNION ALL SELECT 2, lot(6000, 0);
SELECT FROM pg3d_set_rules('s', 'green', $$
    layer parks --> loadSource('parks', key => 'id') Park;
    Lot --> IF existsAny('Park') THEN extrude(distanceTo(%s, 'Park', 9000) / 100) Green ELSE Grey ENDIF; $$);
SELECT FROM pg3d_generate('s', 'e', 'green', source => 'lots');
DELETE FROM parks WHERE id = 1;
SELECT refresh('e');
UPDATE lots SET geom = lot(-20, 0) WHERE id = 0;
SELECT refresh('e');
DELETE FROM parks;
SELECT refresh('e');
SELECT DISTINCT symbol FROM e_shapes;

-- What else a generation is made from.
CREATE TABLE land AS SELECT ST_Force3D(ST_Expand(lot(0, 0), 2000), 50) AS geom;
CREATE FUNCTION usual() RETURNS float8 IMMUTABLE RETURN 2;
CREATE FUNCTION storeys() RETURNS float8 IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN s.Usual (); END';
\set black 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=='
\set white 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=='
SELECT FROM pg3d_set_texture('s', 'brick', decode(:'black', 'base64'));
SELECT FROM pg3d_set_rules('s', 'all', $$
    Lot --> placePolygonOnSurface('land') extrude(s.storeys()) setTexture(@t_brick) IF in(%s, @b_centre) THEN Old ELSE New ENDIF; $$);
SELECT FROM pg3d_generate('s', 'o', 'all', source => 'lots');
SELECT FROM pg3d_set_texture('s', 'brick', decode(:'black', 'base64'));
SELECT FROM pg3d_set_texture('s', 'unused', decode(:'black', 'base64'));
UPDATE land SET geom = geom;
SELECT refresh('o');
UPDATE land SET geom = ST_Translate(geom, 0, 0, 5);
SELECT refresh('o');
SELECT FROM pg3d_set_texture('s', 'brick', decode(:'white', 'base64'));
SELECT refresh('o');
SELECT FROM pg3d_set_boundary('s', 'centre', ST_Expand(lot(0, 0), 40));
SELECT refresh('o');
CREATE OR REPLACE FUNCTION usual() RETURNS float8 IMMUTABLE RETURN 4;
SELECT refresh('o');
CREATE OR REPLACE FUNCTION storeys() RETURNS float8 STABLE RETURN 3;
SELECT refresh('o');
SELECT refresh('o');

-- Tables are found as they were at first, and with the caller's rights.
SELECT FROM pg3d_generate('s', 'g', 'plain', source => 'lots', replace => true);
CREATE TEMP TABLE lots (LIKE s.lots);
UPDATE s.lots SET height = 77 WHERE id = 1;
SET search_path = pg_temp;
SELECT added, changed, deleted, current_setting('search_path') FROM public.pg3d_refresh('s', 'g');
SET search_path = s, public;
DROP TABLE pg_temp.lots;
ALTER TABLE lots SET SCHEMA public;
SELECT FROM pg3d_refresh('s', 'g');
ALTER TABLE public.lots SET SCHEMA s;
CREATE ROLE regress_refresher;
GRANT USAGE ON SCHEMA s TO regress_refresher;
GRANT ALL ON ALL TABLES IN SCHEMA s TO regress_refresher;
REVOKE ALL ON lots FROM regress_refresher;
UPDATE lots SET height = 78 WHERE id = 1;
SET ROLE regress_refresher;
SELECT FROM pg3d_refresh('s', 'g');
RESET ROLE;
DROP OWNED BY regress_refresher;
DROP ROLE regress_refresher;

SELECT FROM pg3d_refresh('s', 'nothing');
SELECT FROM pg3d_refresh('s', 'g', workers => -1);
CREATE TABLE later (id integer PRIMARY KEY, height float8, geom geometry(Polygon, 4326));
SELECT FROM pg3d_generate('s', 'empty', 'plain', source => 'later');
INSERT INTO later VALUES (1, 9, ST_Transform(lot(0, 0), 4326));
SELECT FROM pg3d_refresh('s', 'empty');
\set ECHO none
\i test/sql/scale-end.psql
