-- On the server that reads: makes <generation>_shapes and the other four here, each a view of all the shares.
-- It needs pg3d, and a postgres_fdw server with `extensions 'postgis'` and a user mapping for each share.
-- psql -v project=... -v generation=... -v servers='{one,two,three}' -f fdw-gather.sql
\set ON_ERROR_STOP on
BEGIN;
CREATE SCHEMA IF NOT EXISTS :"project";
CREATE TEMP TABLE shares ON COMMIT DROP AS
SELECT server, concat_ws('_', :'project', :'generation', server) AS home FROM unnest(:'servers'::text[]) server;
CREATE TEMP TABLE parts ON COMMIT DROP AS
SELECT :'generation' || '_' || part AS part FROM unnest('{shapes,polygons,vertices,features,problems}'::text[]) part;

SELECT format('CREATE SCHEMA %I', home),
       format('IMPORT FOREIGN SCHEMA %I LIMIT TO (pg3d_generations, %s) FROM SERVER %I INTO %I',
              :'project', (SELECT string_agg(quote_ident(part), ', ') FROM parts), server, home)
FROM shares \gexec

-- Fails unless every share is there, finished, and made in the same way.
CREATE TEMP TABLE recorded (
    share integer NOT NULL UNIQUE, finished boolean CONSTRAINT every_share_is_finished CHECK (finished),
    shares integer, recipe text) ON COMMIT DROP;
SELECT format($$INSERT INTO recorded SELECT (arguments -> 'share')::integer, finished, (arguments -> 'shares')::integer,
                ROW(srid, rule_sources, arguments - '{share,workers}'::text[]) FROM %I.pg3d_generations WHERE name = %L$$,
              home, :'generation')
FROM shares \gexec
DO $$ BEGIN
    IF (SELECT count(*) = max(shares) AND count(DISTINCT recipe) = 1 FROM recorded) IS NOT TRUE THEN
        RAISE 'a share is missing, or has other rules or arguments';
    END IF;
END $$;

SELECT format('CREATE VIEW %I.%I AS %s', :'project', part, string_agg(format('TABLE %I.%I', home, part), ' UNION ALL '))
FROM parts, shares GROUP BY part \gexec
COMMIT;
