/* What an export's queries call. */
#include "server/export/export.h"

#include "utils/geo_decls.h"

#include "server/pg/mesh_type.h"

/* (bounds) */
SQL_FUNCTION(pg3d_tile_key)
{
    const BOX *box = PG_GETARG_BOX_P(0);
    PG_RETURN_INT64(tile_key((Vec2){(box->low.x + box->high.x) / 2, (box->low.y + box->high.y) / 2}));
}

typedef struct Share {
    const char *key;
    Mesh mesh;
} Share;

/* (mesh): rows of source_id, mesh, bounds */
SQL_FUNCTION(pg3d_mesh_rows)
{
    const ReturnSetInfo *result = begin_rows(fcinfo);
    int srid = 0;
    Mesh whole = mesh_of_datum(PG_GETARG_DATUM(0), &srid);
    Dictionary by_key = {0};
    SEQ(Share *) shares = {0};
    each_face (face, &whole) {
        const char *key = face->origin ? face->origin->key : "";
        Share *share = dictionary_get(&by_key, key);
        if (!share) {
            share = COPY(Share, &(Share){key}, 1);
            dictionary_set(&by_key, key, share);
            seq_push(shares, share);
        }
        mesh_add(&share->mesh, face);
    }
    each_item (share, shares) {
        ArenaMark mark = arena_mark(current_arena);
        Bounds bounds = mesh_bounds(&(*share)->mesh);
        BOX box = {{bounds.high.x, bounds.high.y}, {bounds.low.x, bounds.low.y}};
        Datum mesh = shares.count == 1 ? PG_GETARG_DATUM(0) : datum_of_mesh(&(*share)->mesh, srid, false);
        tuplestore_putvalues(result->setResult, result->setDesc,
                             (Datum[]){CStringGetTextDatum((*share)->key), mesh, BoxPGetDatum(&box)},
                             (bool[]){!*(*share)->key, false, false});
        arena_release(current_arena, mark);
    }
    return 0;
}
