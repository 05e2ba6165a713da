-- The textures and street furniture of osm_city. Rules tint the textures, so those are all but white.

INSERT INTO pg3d_core.textures VALUES
    ('grass', pg3d_noise_texture(128, 1, '{#d2dcd0,#eef0e6,#fffff0}', 6, 6, 5, 0.85)),
    ('asphalt', pg3d_noise_texture(128, 2, '{#dcdcdc,#ffffff}', 4, 4, 6, 0.95)),
    ('paving', pg3d_noise_texture(128, 3, '{#dfdcd8,#ffffff}', 8, 8, 4, 0.9)),
    ('water', pg3d_noise_texture(128, 4, '{#cfdde6,#e6eef2,#ffffff}', 6, 18, 3, 0.6));

CREATE FUNCTION pg3d_core.block_model(blocks text) RETURNS bytea
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_block_model';

-- Each block is x y z, width depth height, the top's width and depth if it tapers, and a colour. The front is -y.
INSERT INTO pg3d_core.models
SELECT name, pg3d_core.block_model(blocks) FROM (VALUES
    ('street_lamp', '0 0 0 .24 .24 .9 .16 .16 #2c3432; 0 0 .9 .12 .12 3.1 .08 .08 #2c3432;
                     0 0 4 .2 .2 .5 .42 .42 #fff2cc; 0 0 4.5 .52 .52 .25 .06 .06 #2c3432'),
    ('bench', '-.7 0 0 .08 .5 .42 #2c3432; .7 0 0 .08 .5 .42 #2c3432; 0 -.02 .42 1.8 .48 .05 #9a6b42;
               -.7 .24 .42 .08 .05 .45 #2c3432; .7 .24 .42 .08 .05 .45 #2c3432; 0 .19 .58 1.8 .05 .3 #9a6b42'),
    ('waste_basket', '0 0 0 .34 .34 .8 .42 .42 #35503f; 0 0 .8 .46 .46 .06 #2c3432'),
    ('post_box', '0 0 0 .44 .4 1.25 #b2302a; 0 0 1.25 .52 .48 .14 .3 .28 #b2302a; 0 -.2 1.02 .3 .04 .05 #222222'),
    ('fire_hydrant', '0 0 0 .2 .2 .62 #b2302a; 0 0 .4 .38 .12 .12 #b2302a; 0 0 .62 .26 .26 .14 .08 .08 #b2302a'),
    ('traffic_signals', '0 0 0 .11 .11 2.4 #55595a; 0 0 2.4 .32 .24 .95 #222626; 0 -.12 3.06 .18 .04 .18 #e8402c;
                         0 -.12 2.78 .18 .04 .18 #8a6a1c; 0 -.12 2.5 .18 .04 .18 #1f6a3c'),
    ('bus_stop', '-1.5 .5 0 .08 .08 2.3 #3c4448; 1.5 .5 0 .08 .08 2.3 #3c4448; 0 .5 .3 2.92 .03 1.8 #a9c4cc;
                  0 0 2.3 3.3 1.3 .1 #3c4448; 0 .28 .42 2 .36 .05 #9a6b42; 1.5 0 .3 .06 .9 1.8 #e2b93c'),
    ('car', '0 0 .22 1.76 4.2 .36 #ffffff; 0 0 .58 1.76 4.2 .3 1.66 3.9 #ffffff; 0 .3 .88 1.6 2.7 .48 1.3 1.6 #39434c;
             0 .3 1.36 1.32 1.64 .05 1.2 1.5 #ffffff; 0 -1.3 0 1.8 .4 .3 1.8 .66 #1c1c1c;
             0 1.3 0 1.8 .4 .3 1.8 .66 #1c1c1c; 0 -1.3 .3 1.8 .66 .3 1.8 .4 #1c1c1c;
             0 1.3 .3 1.8 .66 .3 1.8 .4 #1c1c1c')
) AS furniture (name, blocks);

-- What osm_buildings hangs on its walls. An iron railing is 2 m wide and 0.6 deep, and stands on a slab.
INSERT INTO pg3d_core.models
SELECT name, pg3d_core.block_model(blocks)
FROM (SELECT '0 -.29 1.05 2 0 .05 #2e3234; -.99 0 1.05 0 .58 .05 #2e3234; .99 0 1.05 0 .58 .05 #2e3234;
              -.99 0 .12 0 .03 .93 #2e3234; .99 0 .12 0 .03 .93 #2e3234;'
             || string_agg(format('%s -.29 .12 .035 0 .93 #2e3234', i * 0.196), ';') FROM generate_series(-5, 5) i) iron (railing),
     (SELECT string_agg(format('%s -.1 %s .2 .36 0 #2e3234; %1$s -.28 %2$s .2 0 .3 #2e3234', i * 0.17 - 0.85, i * 0.3), ';')
      FROM generate_series(1, 9) i) flight (steps),
     LATERAL (VALUES
    ('balcony', '0 0 0 2 .6 .12 #b9b4a8;' || railing),
    ('balcony_glass', '0 0 0 2 1 .18 #dcdbd6; 0 -.49 .18 1.98 0 .92 #9fb7bf; -.99 0 .18 0 .98 .92 #9fb7bf; .99 0 .18 0 .98 .92 #9fb7bf'),
    ('fire_escape', '0 0 0 2 .6 .12 #2e3234;' || railing || ';' || steps)
) AS fittings (name, blocks);
