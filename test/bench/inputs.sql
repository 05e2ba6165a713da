-- What every case starts from: project p, and footprints (id, height, geom) in metres.
CREATE EXTENSION pg3d CASCADE;
SELECT pg3d_create_project('p');

-- L-shaped lots, 25 m apart. 142,703 of them extrude to as many polygons as the thesis's largest run had.
CREATE FUNCTION lots(count integer) RETURNS TABLE (id integer, height float8, geom geometry) LANGUAGE sql AS $$
    SELECT n, 6 + n % 20, ST_SetSRID(ST_Affine(outline, cos(turn), -sin(turn), sin(turn), cos(turn),
                                               500000 + 25 * (n % across), 4500000 + 25 * (n / across)), 32629)
    FROM generate_series(1, count) n, ST_GeomFromText('POLYGON((0 0,12 0,12 6,7 6,7 10,0 10,0 0))') outline,
         LATERAL (SELECT n * 0.37::float8, ceil(sqrt(count))::integer) layout (turn, across)
$$;

\if :own
    CREATE TEMP TABLE outlines (geom geometry);
    \copy outlines FROM pstdin
    -- The rivals need single polygons in metres, so everyone gets those.
    SELECT pg3d_set_rules('p', 'probe', 'Lot --> NIL;');
    SELECT srid FROM pg3d_generate('p', 'probe', 'probe', 'outlines') \gset
    SELECT pg3d_drop_generation('p', 'probe');
    CREATE TABLE footprints AS
    SELECT (row_number() OVER ())::integer AS id, (6 + row_number() OVER () % 20)::float8 AS height,
           ST_Transform(ST_ForcePolygonCCW(ST_Force2D(part.geom)), :srid)::geometry(Polygon, :srid) AS geom
    FROM outlines, ST_Dump(ST_CollectionExtract(outlines.geom, 3)) part WHERE ST_IsValid(part.geom);
\else
    CREATE TABLE footprints AS SELECT id, height, geom::geometry(Polygon, 32629) FROM lots(142703);
\endif
ALTER TABLE footprints ADD PRIMARY KEY (id);
CREATE INDEX ON footprints USING gist (geom);
VACUUM ANALYZE footprints;
