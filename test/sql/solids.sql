\i test/sql/spine-begin.psql
CREATE FUNCTION solid(rules text, shape geometry = lot()) RETURNS pg3d_mesh LANGUAGE sql AS $$
    SELECT pg3d_set_rules('city', 'trial', rules);
    SELECT pg3d_collect(mesh) FROM pg3d_derive('city', 'trial', shape);
$$;
CREATE FUNCTION told(mesh pg3d_mesh) RETURNS text LANGUAGE sql
RETURN format('%s m3, %s polygons, %s', short(pg3d_volume(mesh), 2), ST_NumGeometries(pg3d_geometry(mesh)),
              coalesce(split_part(pg3d_is_solid_reason(mesh), ':', 1), 'valid'));

-- In SQL. The blocks are 10 x 6 x 10 m, and share 5 x 3 x 10.
CREATE TABLE pair AS SELECT solid('L --> extrude(10) A;') a, solid('L --> extrude(10) B;', lot(5, 3)) b;
SELECT told(pg3d_union(a, b)), told(pg3d_difference(a, b)), told(pg3d_intersection(a, b)), told(pg3d_difference(a, a)) FROM pair;
SELECT told(pg3d_collect(m)), told(pg3d_union(m)) FROM pair, unnest(ARRAY[a, NULL, b]) m;
SELECT pg3d_collect(a) IS NULL, pg3d_union(a) IS NULL FROM pair WHERE false;
SELECT told(pg3d_union(mesh)) FROM generate_series(0, 39) i, pg3d_derive('city', 'block', lot(10 * (i % 5), 6 * (i / 5)));
SELECT GeometryType(g), ST_IsClosed(g), ST_SRID(g), pg3d_is_solid(g), told(g::pg3d_mesh)
FROM pg3d_polyhedron(solid('L --> extrude(9) repeatX(2) repeatY(4) Cells;')) g;
SELECT pg3d_volume(m), pg3d_is_solid_reason(m) FROM solid('L --> roofHip(30) Roof;') m;
SELECT pg3d_union(a, solid('L --> roofHip(30) Roof;')) FROM pair;
SELECT pg3d_union(a, pg3d_mesh(ST_SetSRID(pg3d_polyhedron(b), 32630))) FROM pair;
SELECT pg3d_is_solid(a, 0) FROM pair;

-- For SFCGAL, a wall that meets the roof on both sides of a bay comes as triangles, and so does one with a hole.
SELECT told(m), told(pg3d_polyhedron(m)::pg3d_mesh) FROM unnest('{2,0.5}'::float8[]) z, solid(format($$
    L --> INLINE extrude(3), translate(0, 3, %s) offset(-2) { hasTag(%%p, 'Inside') : extrude(2) } ENDINLINE union() Out;$$, z)) m;

-- Operations keep a solid valid.
SELECT steps, told(solid('L --> ' || steps || ' Out;')) FROM (VALUES
    ($$extrude(3) extrude(1, hasTag(%p, 'Top'))$$),
    ($$extrude(3) roofGable(45, 0.5, hasTag(%p, 'Top'))$$),
    ($$extrude(3) sliceX([4, %f], ['A', 'B'], hasTag(%p, 'Top')) extrude(2, hasTag(%p, 'A'))$$),
    ($$extrude(3) sliceX([4, %f], ['A', 'B'], hasTag(%p, 'Top')) extrude(-2, hasTag(%p, 'A'))$$),
    ($$extrude(3) repeatX(5, 'A', hasTag(%p, 'Top')) extrude(1 + index(%p), hasTag(%p, 'A'))$$),
    ($$INLINE extrude(3), translate(5, 3, 0) extrude(5) ENDINLINE$$),
    ($$INLINE extrude(3), translate(5, 3, 0) extrude(5) ENDINLINE union()$$),
    ($$INLINE extrude(3), translate(5, 3, 0) extrude(5), translate(-8, 0, 1) extrude(1) ENDINLINE difference()$$),
    ($$INLINE extrude(3), offset(-1) { hasTag(%p, 'Inside') : translate(0, 0, 3) extrude(-1) } ENDINLINE difference()$$),
    ($$INLINE extrude(3), extrude(3) { front(%p) : offset(-1) { hasTag(%p, 'Inside') : extrude(-7) } } ENDINLINE difference()$$),
    ($$INLINE roofHip(45), extrude(1) ENDINLINE intersection()$$),
    ($$INLINE roofGable(45), rotate(0, 0, 90) roofGable(45) ENDINLINE union()$$),
    ($$INLINE repeatX(10), translate(5, 3, -1) extrude(2) ENDINLINE difference()$$)) v (steps);
SELECT * FROM leaves($$L --> INLINE extrude(3), translate(1, 1, 1) ENDINLINE difference() Out;$$);

-- Storeys.
SELECT pg3d_set_rules('city', 'storeys', $$
    L --> extrude(6) roofGable(45, hasTag(%p, 'Top')) sliceZ([4, 2, %f], ['Shop', 'Flat', 'Attic'])
          { true %piece : Storey };
    Storey --> IF isSolid(%s) AND hasTag(%s, 'Bottom') THEN Sound ELSE Unsound ENDIF;$$);
SELECT symbol, told(mesh), span(geom) FROM pg3d_derive('city', 'storeys', lot());
SELECT * FROM leaves($$L --> extrude(9) { hasTag(%p, 'Side') : repeatZ(3) { true %piece : Walls } };$$);

-- Among neighbours: two gabled wings that cross, a flush twin of one, and a passage through both.
CREATE TABLE wings AS SELECT * FROM (VALUES (1, lot()), (2, here(ST_MakeEnvelope(2, -4, 8, 12))), (3, lot(4))) v (id, geom);
SELECT pg3d_set_rules('city', 'wings', $$
    L --> extrude(4) roofGable(45, hasTag(%p, 'Top')) Wing;
    Wing --> union('Wing') Part;$$), pg3d_set_rules('city', 'apart', $$
    L --> extrude(4) roofGable(45, hasTag(%p, 'Top')) Wing;$$), pg3d_set_rules('city', 'doors', $$
    L --> PUSH extrude(4) Wing POP translate(1, -1, 0) extrude(2) Door;
    Door --> NIL;
    Wing --> PUSH difference('Door') Left POP intersection('Door') Taken;$$);
SELECT problems FROM unnest('{wings,apart,doors}'::text[]) name, pg3d_generate('city', name, name, source => 'wings', key => 'id');
SELECT short(pg3d_volume(pg3d_collect(mesh))), pg3d_is_solid(pg3d_collect(mesh)),
       (SELECT short(pg3d_volume(pg3d_union(mesh))) FROM city.apart_shapes) FROM city.wings_shapes;
SELECT symbol, told(mesh) FROM city.doors_shapes WHERE source_id = '1' ORDER BY symbol;

-- Inside a solid, not its box.
SELECT z, symbol FROM unnest('{0,0.9,1.1}'::float8[]) z, leaves(format($$
    L --> PUSH roofHip(45) Mass POP offset(-1) translate(0, 0, %s) { hasTag(%%p, 'Inside') : Probe };
    Mass --> NIL;
    Probe --> IF isInside(%%s, 'Mass') THEN Inside ELSE Outside ENDIF;$$, z));
SELECT * FROM leaves($$L --> PUSH translate(5, 0, 0) Mask POP Slope; Mask --> NIL; Slope --> clipTo('Mask') Out;$$,
                     shape => here('POLYGON Z((0 0 0,10 0 5,10 6 5,0 6 0,0 0 0))'));
\i test/sql/spine-end.psql
