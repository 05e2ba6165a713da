-- What asking about the neighbours adds.
\set walls 'Lot --> extrude(double(record(%p), ''height'')) { hasTag(%p, ''Side'') %each : Wall, %rest : Cap };'
SELECT pg3d_set_rules('p', 'plain', :'walls' || 'Wall --> IF width(scope(%s)) < 3 THEN Blind ELSE Open ENDIF;');
SELECT pg3d_set_rules('p', 'aware', :'walls' || $$Wall --> IF hasInFront(%s, 'Wall', 3) THEN Blind ELSE Open ENDIF;$$);
SELECT pg3d_generate('p', 'warm', 'plain', 'footprints', store => 'shapes');
SELECT pg3d_drop_generation('p', 'warm');

-- time: every wall
SELECT pg3d_generate('p', 'plain', 'plain', 'footprints', store => 'shapes');
SELECT pg3d_drop_generation('p', 'plain');
-- time: every wall, with hasInFront
SELECT pg3d_generate('p', 'aware', 'aware', 'footprints', store => 'shapes');
-- ratio: every wall, with hasInFront / every wall
