-- The tables of osm/pg3d.lua as a city, on the raster table :ground, if that is not ''.
-- Windows and doors make a GLB ten times as large, so only a small place gets them, unless :lod says so.

SELECT pg3d_create_project('demo');
SELECT * FROM pg3d_generate('demo', 'town', 'osm_city', store => 'shapes', params => jsonb_build_object(
    'lod', coalesce(nullif(:'lod', '')::integer, CASE WHEN (SELECT count(*) FROM buildings) <= 3000 THEN 3 ELSE 2 END),
    'ground', :'ground',
    'buildings', 'buildings', 'parts', 'parts', 'roads', 'roads', 'water', 'water', 'parks', 'parks',
    'trees', 'trees', 'furniture', 'furniture'));
