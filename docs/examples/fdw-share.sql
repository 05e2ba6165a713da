-- On each server that generates: makes the source on another server a foreign table here.
-- psql -v host=... -v port=... -v database=... -v user=... -v password=... -v schema=... -v table=... -f fdw-share.sql
CREATE EXTENSION IF NOT EXISTS postgres_fdw;

-- Without `extensions`, every tile would fetch the whole table.
CREATE SERVER pg3d_source FOREIGN DATA WRAPPER postgres_fdw
OPTIONS (host :'host', port :'port', dbname :'database', extensions 'postgis', fetch_size '10000');
CREATE USER MAPPING FOR CURRENT_USER SERVER pg3d_source OPTIONS (user :'user', password :'password');
IMPORT FOREIGN SCHEMA :"schema" LIMIT TO (:"table") FROM SERVER pg3d_source INTO public;
