#include "server/mesh_type.h"

#include "mb/pg_wchar.h"

Datum datum_of_mesh(const Mesh *mesh, int srid, bool with_keys)
{
    Bytes bytes = varlena_begin();
    mesh_pack(&bytes, mesh, srid, with_keys);
    return varlena_finish(&bytes);
}

Mesh mesh_of_datum(Datum datum, int *srid)
{
    const struct varlena *value = PG_DETOAST_DATUM_PACKED(datum);
    return mesh_unpack(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value), srid);
}

static void verify_text(const char *text)
{
    if (text)
        pg_verifymbstr(text, (int)strlen(text), false);
}

/* Its strings come out as SQL text, so they must be in the database's encoding. */
static Datum verified(Datum datum)
{
    int srid = 0;
    Mesh mesh = mesh_of_datum(datum, &srid);
    each_face (face, &mesh) {
        const char *texts[] = {face->look->texture, face->model, face->symbol,
                               face->origin ? face->origin->key : NULL};
        for (int i = 0; i < COUNT_OF(texts); i++)
            verify_text(texts[i]);
        for (const Tag *tag = face->tags; tag && (face == mesh.faces || tag != face[-1].tags);
             tag = tag->next) {
            CHECK_FOR_INTERRUPTS();
            verify_text(tag->rule);
            verify_text(tag->name);
        }
    }
    return datum;
}

SQL_FUNCTION(pg3d_mesh_in)
{
    return verified(DirectFunctionCall1(byteain, PG_GETARG_DATUM(0)));
}

SQL_FUNCTION(pg3d_mesh_receive)
{
    return verified(DirectFunctionCall1(bytearecv, PG_GETARG_DATUM(0)));
}
