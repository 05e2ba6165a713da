-- The library's trees: three models of each species, named tree_<species>_1 to _3.

CREATE TABLE pg3d_core.species (
    name text PRIMARY KEY, source text NOT NULL, iterations integer NOT NULL, angle float8 NOT NULL,
    height float8 NOT NULL, foliage text NOT NULL, leaf_size float8 NOT NULL, trunk float8 NOT NULL,
    leaf_color text NOT NULL, bark_color text NOT NULL, shrink float8 NOT NULL, jitter float8 NOT NULL);
COMMENT ON TABLE pg3d_core.species IS 'The arguments of pg3d_plant_model behind the library''s trees.';
GRANT SELECT ON pg3d_core.species TO PUBLIC;

INSERT INTO pg3d_core.species VALUES
    ('oak', 'F[&&FA]>>>>[&FA]>>>>[&&FA]>>>>[&FA]>>[F[F]A]
             A(0.6) = [&FL]>>>>[&FL]>>>>[&FL]L
             A(0.4) = [&FL]>>>>>>[&&FL][FL]',
     1, 30, 9, 'clumps', 4, 0.36, '#587f39', '#5e4c3c', 0.72, 0.35),
    ('lime', 'FFFAFAFB[FL]
              A(0.5) = [&&FFL]>>>[&&FFL]>>>[&&FFL]>>>[&&FFL]>>>>
              A(0.5) = [&&FFL]>>>>[&&FFL]>>>>[&&FFL]>>>>>>
              B = [&FFL]>>>>[&FFL]>>>>[&FFL]FF',
     1, 30, 9, 'clumps', 3.5, 0.22, '#719a3f', '#66564a', 0.75, 0.3),
    ('birch', 'FFFAFAFAFAFL
               A(0.6) = [&F[FL]]>>>>>[&&F[FL]]>>>>>[&F[FL]]>>>
               A(0.4) = [&&F[FL]]>>>>>>[&F[FL]]>>>>',
     1, 27, 10, 'clumps', 2.3, 0.14, '#90ac4c', '#dcd8cc', 0.8, 0.4),
    ('cherry', 'F[&FA]>>>[&FA]>>>[&FA]>>[FFL]
                A(0.5) = [&FL]>>>>[&FL]
                A(0.5) = [&FL]>>>[&FL]>>>[&FL]',
     1, 40, 4.5, 'clumps', 2.4, 0.15, '#e9b9c4', '#54403a', 0.75, 0.3),
    ('poplar', 'FFAFAFAFAFAFLFL
                A = [&FL]>>>>>>[&FL]>>>',
     1, 30, 15, 'clumps', 3, 0.24, '#4f7d3e', '#6f665a', 0.7, 0.4),
    ('pine', 'FFFF[&&&FA]>>>>[&&FA]>>>>[&&&FA]>>>>[&&FA]>>>>[&&&FA]F[FL]
              A(0.5) = L[^+FL][^-FL]
              A(0.5) = [^FL][^++FL]',
     1, 24, 11, 'clumps', 3.4, 0.27, '#466b3c', '#7d573f', 0.8, 0.35),
    ('spruce', 'FFLA
                A = FLA',
     7, 0, 12, 'cones', 6.4, 0.2, '#375e41', '#54433a', 1, 0),
    ('shrub', '[&FL]>>>[&FL]>>>[&FL][FL]',
     0, 45, 0.8, 'clumps', 1.5, 0.04, '#55803c', '#5e4c3c', 1, 0.4);

INSERT INTO pg3d_core.models
SELECT format('tree_%s_%s', name, variant),
       pg3d_plant_model(source, iterations, angle, height, variant, foliage, leaf_size, trunk, leaf_color, bark_color,
                        shrink, jitter)
FROM pg3d_core.species, generate_series(1, 3) variant;
