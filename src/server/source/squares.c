/* A raster's tiles are as large as its importer made them, and a row is derived whole. */
#include "server/source/source.h"

#include "server/pg/crs.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"

#define STEP(cell, cells, squares)                                                                           \
    "tile." cell " OPERATOR(pg_catalog.*) tile." cells " OPERATOR(pg_catalog./) tile." squares

void source_cut_squares(Source *source, double metres)
{
    const char *gis = postgis()->schema;
    const char *srid = answer_at(
        query_read(text_printf("SELECT %1$s.st_srid(%2$s) FROM %3$s t WHERE %2$s IS NOT NULL LIMIT 1", gis,
                               source->raster, source->name),
                   NULL),
        0, 0);
    double size = metres / (srid ? crs_of((int)strtol(srid, NULL, 10))->metres_per_unit : 1);
    const char *counts[2];
    for (int i = 0; i < 2; i++)
        counts[i] =
            text_printf("GREATEST(1, pg_catalog.ceil(m.%1$s OPERATOR(pg_catalog.*) %2$s.st_pixel%1$s(%3$s) "
                        "OPERATOR(pg_catalog./) '%4$.17g'::pg_catalog.float8))::pg_catalog.int4",
                        i ? "height" : "width", gis, source->raster, size);
    /* OFFSET 0 has a tile's key, which may be a hash of all of it, worked out once. */
    source->squares =
        text_printf("(SELECT t.*, pg_catalog.concat_ws('/', tile.key, i.i, j.j) AS pg3d_key, "
                    "%1$s.st_affine(%1$s.st_makeenvelope("
                    "i.i OPERATOR(pg_catalog.-) 1, j.j OPERATOR(pg_catalog.-) 1, i.i, j.j, tile.srid), %6$s, "
                    "%7$s, %8$s, %9$s, "
                    "tile.upperleftx, tile.upperlefty) AS pg3d_square "
                    "FROM %2$s t, LATERAL (SELECT %3$s AS key, m.*, %4$s AS across, %5$s AS down FROM "
                    "%1$s.st_metadata(%10$s) m "
                    "OFFSET 0) tile, pg_catalog.generate_series(1, tile.across) i, "
                    "pg_catalog.generate_series(1, tile.down) j)",
                    gis, source->name, source->key, counts[0], counts[1], STEP("scalex", "width", "across"),
                    STEP("skewx", "height", "down"), STEP("skewy", "width", "across"),
                    STEP("scaley", "height", "down"), source->raster);
    source->key = "t.pg3d_key";
    source->key_column = NULL;
}
