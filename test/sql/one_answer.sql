-- Under seeded random edits, every way of generating gives the shapes of a whole run.
-- To try more: PGOPTIONS='-c test.seed=0.7 -c test.rounds=60' make regress TESTS=one_answer
\set ECHO none
\i test/sql/scale-begin.psql
SET client_min_messages = error;
SELECT FROM setseed(coalesce(current_setting('test.seed', true)::float8, 0.14));
DELETE FROM lots WHERE id % 20 >= 10 OR id >= 200;
CREATE TABLE wells (id integer PRIMARY KEY, geom geometry);
INSERT INTO wells SELECT i, ST_Centroid(lot(i * 37 % 140, i * 61 % 230)) FROM generate_series(1001, 1006) i;
CREATE VIEW east AS SELECT id, height, ST_ShiftLongitude(ST_Transform(geom, 4326)) AS geom FROM lots;

CREATE TABLE cases (rules text, source text, text text);
INSERT INTO cases VALUES ('walls', 'east', NULL), ('chain', 'lots', NULL),
    ('thrown', 'lots', $$
        Lot  --> Home IF attr('height', 0) > 15 THEN translate((attr('height', 0.0) - 20) * 35, 30, 0) Ball ENDIF;
        Home --> IF hasNear(%s, 'Ball', 8) THEN translate(0, -120, 0) Echo ENDIF Hear;
        Hear --> extrude(1 + countNear(%s, 'Echo', 4)) Done;$$),
    ('fields', 'lots', $$
        Lot  --> Plot Peer;
        Peer --> PUSH translate(10, 0, 0) next := attrOf('Plot', 'height', 1.0) POP IF next > 12 THEN Shade ENDIF Last(next);
        Last(next float) --> report('shade', distanceTo(%s, 'Shade', 60)) extrude(next) Done;$$),
    ('layers', 'lots', $$
        layer wells --> loadSource('wells') { true %row : Well };
        layer field --> loadSource('wells') Field;
        Field --> extent(3) repeatX(50) { true %each : Strip };
        Well  --> extrude(1) NIL;
        Strip --> extrude(1 + countNear(%s, 'Lot', 0)) Crop;
        Lot   --> IF existsAny('Well') THEN extrude(1 + planDistanceTo(%s, 'Well', 70) + overlap(%s, 'Strip')) Done ENDIF;$$);
SELECT FROM cases, pg3d_set_rules('s', rules, text) WHERE text IS NOT NULL;

-- Returns the keys that it edited.
CREATE FUNCTION edit() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    keys integer[];
    key integer;
    place geometry;
BEGIN
    FOR i IN 0 .. floor(random() * 4) LOOP
        key := floor(random() * 10) * 20 + floor(random() * 11);
        place := lot(round(random() * 160), round(random() * 10) * 25 + CASE WHEN random() < 0.1 THEN 900 ELSE 0 END,
                     CASE WHEN random() < 0.1 THEN 130 ELSE 10 END);
        CASE floor(random() * 7)
            WHEN 0 THEN DELETE FROM lots WHERE id = key;
            WHEN 1 THEN UPDATE lots SET geom = CASE WHEN random() < 0.8 THEN place END WHERE id = key;
            WHEN 2, 3 THEN INSERT INTO lots VALUES (key, 17, NULL, place) ON CONFLICT (id) DO UPDATE SET geom = place;
            WHEN 4 THEN key := 1001 + key % 6; UPDATE wells SET geom = ST_Centroid(place) WHERE id = key;
            ELSE UPDATE lots SET height = 3 + floor(random() * 22) WHERE id = key;
        END CASE;
        keys := keys || key;
    END LOOP;
    RETURN keys;
END $$;

CREATE FUNCTION leaves(name text) RETURNS TABLE (layer text, source_id text, what text) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format('SELECT layer, source_id, ROW(symbol, mesh)::text FROM %1$s_shapes '
                                'UNION ALL SELECT layer, source_id, reports::text FROM %1$s_features', name);
END $$;

-- Those generations together must hold just the whole run's rows that meet the boundary.
CREATE FUNCTION compare(names text[], source text, boundary geometry = NULL) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    taken text[];
    differences bigint;
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT id FROM (SELECT id, geom FROM %I UNION ALL TABLE wells) t WHERE ST_Intersects('
                   'ST_Transform(geom, 32629), $1))', source) INTO taken USING boundary;
    SELECT count(*) INTO differences FROM (
        SELECT FROM (SELECT l.*, 1 FROM unnest(names) name, leaves(name) l
                     UNION ALL SELECT *, -1 FROM leaves('whole')
                     WHERE boundary IS NULL OR source_id = ANY (taken)
                        OR source_id IS NULL AND what IN (SELECT ROW(symbol, mesh)::text FROM whole_shapes
                                                          WHERE ST_Intersects(ST_Envelope(geom), boundary))) t (layer, key, what, n)
        GROUP BY layer, key, what HAVING sum(n) <> 0) d;
    RETURN differences;
END $$;

CREATE TABLE results (rules text, way text, round integer, differences bigint);
CREATE PROCEDURE try(r text, source text, rounds integer) LANGUAGE plpgsql AS $$
DECLARE
    area geometry := ST_Buffer(ST_Centroid(lot(30 + random() * 80, 50 + random() * 120)), 45, 2);
    keys text[];
    size float8;
BEGIN
    PERFORM pg3d_generate('s', name, r, source, key => 'id', store => 'shapes', replace => true,
                          boundary => CASE name WHEN 'bounded' THEN area::text END)
    FROM unnest('{compared,keyed,bounded}'::text[]) name;
    FOR round IN 1 .. rounds LOOP
        keys := edit();
        PERFORM pg3d_generate('s', 'whole', r, source, key => 'id', store => 'shapes', replace => true),
                pg3d_refresh('s', 'compared'), pg3d_refresh('s', 'keyed', keys), pg3d_refresh('s', 'bounded');
        INSERT INTO results VALUES (r, 'refresh', round, compare('{compared}', source)),
            (r, 'refresh by keys', round, compare('{keyed}', source)),
            (r, 'refresh in a boundary', round, compare('{bounded}', source, area));
        CONTINUE WHEN round % 4 <> 0;

        -- An edit comes in the middle of the tiles, and the others catch up with it.
        size := 70 + random() * 60;
        CALL pg3d_generate_tiles('s', 'tiles', r, source, key => 'id', store => 'shapes', tile_size => size, max_tiles => 2);
        keys := edit();
        CALL pg3d_generate_tiles('s', 'tiles', r, source, key => 'id', store => 'shapes', tile_size => size);
        FOR share IN 1 .. 2 LOOP
            CALL pg3d_generate_tiles('s', 'share' || share, r, source, key => 'id', store => 'shapes', tile_size => size,
                                     share => share, shares => 2);
        END LOOP;
        PERFORM pg3d_generate('s', 'whole', r, source, key => 'id', store => 'shapes', replace => true),
                pg3d_generate('s', 'part', r, source, key => 'id', store => 'shapes', boundary => area::text),
                pg3d_refresh('s', 'keyed', keys);
        INSERT INTO results VALUES (r, 'tiles', round, compare('{tiles}', source)),
            (r, 'shares', round, compare('{share1,share2}', source)), (r, 'boundary', round, compare('{part}', source, area));
        -- The files differ in the generation's name, which is before their vertices.
        INSERT INTO results
        SELECT r, 'preview', round, count(*) FILTER (WHERE binary_part(p.content) IS DISTINCT FROM binary_part(t.content))
        FROM pg3d_preview('s', r, source => source, key => 'id', boundary => area::text) p,
             pg3d_tileset('s', 'part', 2147483647) city,
             LATERAL (SELECT layer, row_number() OVER (ORDER BY layer) FROM jsonb_object_keys(city.tilesets) layer) l (layer, n),
             pg3d_tile('s', 'part', layer, 'all.glb', city.origin) t
        WHERE p.path = n || '.glb' HAVING count(*) > 0;
        PERFORM pg3d_drop_generation('s', name) FROM unnest('{tiles,share1,share2,part}'::text[]) name;
    END LOOP;
END $$;
CREATE FUNCTION binary_part(glb bytea) RETURNS bytea
RETURN substr(glb, 21 + get_byte(glb, 12) + 256 * get_byte(glb, 13) + 65536 * get_byte(glb, 14));

SELECT format('CALL try(%L, %L, %s)', rules, source, coalesce(current_setting('test.rounds', true), '4')) FROM cases \gexec
SELECT way, count(DISTINCT rules), string_agg(rules || ' in round ' || round, ', ') FILTER (WHERE differences <> 0)
FROM results GROUP BY 1 ORDER BY 1;
\i test/sql/scale-end.psql
