-- Prints a line for each fault.
SET client_min_messages = warning;
CREATE EXTENSION pg3d CASCADE;
CREATE EXTENSION plpgsql_check;

CREATE VIEW routines AS
SELECT p.* FROM pg_proc p
JOIN pg_depend ON (classid, objid, deptype) = (p.tableoid, p.oid, 'e')
JOIN pg_extension e ON e.oid = refobjid AND extname = 'pg3d';

-- Compiled rules, whose names end in a hash, are left out. So are assignment casts, which PL/pgSQL has by design.
SELECT format('%s, line %s: %s', oid::regprocedure, lineno, message)
FROM (SELECT oid FROM routines
      WHERE prolang = (SELECT oid FROM pg_language WHERE lanname = 'plpgsql') AND proname !~ '_[0-9a-f]{16}$'
      OFFSET 0) written,
     plpgsql_check_function_tb(oid, fatal_errors => false, extra_warnings => false, anyelememttype => 'text')
WHERE level = 'error' OR sqlstate <> '42804';

\set manual `cat docs/sql.md`
SELECT DISTINCT format('%s has no comment, or is missing from docs/sql.md', proname) FROM routines
WHERE pronamespace = 'public'::regnamespace
  AND (obj_description(oid, 'pg_proc') IS NULL OR :'manual' !~ ('`' || proname || '[`(]'));
