-- Summarises what test/bench/run gathered, which comes on standard input.
CREATE TEMP TABLE results (place serial, kind text, label text, value text);
\copy results (kind, label, value) FROM pstdin WITH (FORMAT csv, DELIMITER E'\t', QUOTE E'\b')

CREATE TEMP VIEW medians AS
SELECT label, min(place) AS place, percentile_cont(0.5) WITHIN GROUP (ORDER BY value::float8) AS ms,
       min(value::float8) AS fastest, max(value::float8) AS slowest
FROM results WHERE kind = 'time' GROUP BY label;

SELECT count(*) AS footprints, split_part(version(), ' ', 2) AS postgresql, postgis_lib_version() AS postgis FROM footprints;

SELECT label AS work, round(ms::numeric, 1) AS "median ms", round(fastest) AS fastest, round(slowest) AS slowest,
       (SELECT max(value::bigint) / 1024 FROM results r WHERE kind = 'memory' AND r.label = m.label) AS "peak MB"
FROM medians m ORDER BY place;

SELECT r.label AS this, r.value AS "over this", round((a.ms / b.ms)::numeric, 2) AS ratio
FROM results r JOIN medians a ON a.label = r.label JOIN medians b ON b.label = r.value
WHERE kind = 'ratio' ORDER BY r.place;
