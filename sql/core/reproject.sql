
-- Geometry from one CRS into another.

CREATE FUNCTION pg3d_core.postgis_schema() RETURNS text LANGUAGE sql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
RETURN (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'postgis');

-- PostGIS reports an unknown SRID, or a position outside its CRS, as an internal error.
CREATE FUNCTION pg3d_core.reproject(geom geometry, srid integer) RETURNS geometry
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('SELECT %s.st_transform($1, $2)', pg3d_core.postgis_schema()) INTO geom USING geom, srid;
    RETURN geom;
EXCEPTION WHEN internal_error THEN
    RAISE invalid_parameter_value USING MESSAGE = format('cannot reproject the geometry to SRID %s: %s', srid, SQLERRM);
END $$;

-- Geometry without a CRS is taken to be in the other's.
CREATE FUNCTION pg3d_core.in_crs(geom geometry, srid integer) RETURNS geometry LANGUAGE sql STABLE
RETURN CASE WHEN srid IS NULL OR srid = ST_SRID(geom) THEN geom
            WHEN srid = 0 OR ST_SRID(geom) = 0 THEN ST_SetSRID(geom, srid) ELSE pg3d_core.reproject(geom, srid) END;
