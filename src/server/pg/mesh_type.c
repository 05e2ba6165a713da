#include "server/pg/mesh_type.h"

#include "mb/pg_wchar.h"
#include "utils/datum.h"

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

/* A mesh's texts are in the database's encoding, but travel as UTF-8, so that a dump fits any database. */
static Datum recoded(Datum datum, char *(*convert)(const char *text, int length, int encoding))
{
    const struct varlena *packed = PG_DETOAST_DATUM_PACKED(datum);
    const char *from = VARDATA_ANY(packed), *end = from + VARSIZE_ANY_EXHDR(packed);
    int encoding = GetDatabaseEncoding() == PG_SQL_ASCII ? PG_SQL_ASCII : PG_UTF8;
    Bytes bytes = varlena_begin();
    PackedTexts texts = mesh_texts(from, end - from);
    each_item (text, texts) {
        bytes_put(&bytes, from, *text - from);
        from = *text + strlen(*text);
        bytes_puts(&bytes, convert(*text, (int)(from - *text), encoding));
    }
    bytes_put(&bytes, from, end - from);
    return datumCopy(varlena_finish(&bytes), false, -1);
}

Datum mesh_from_utf8(Datum datum)
{
    return GetDatabaseEncoding() == PG_UTF8 ? datum : recoded(datum, pg_any_to_server);
}

static Datum outgoing(Datum datum)
{
    return GetDatabaseEncoding() == PG_UTF8 ? datum : recoded(datum, pg_server_to_any);
}

SQL_FUNCTION(pg3d_mesh_in)
{
    return recoded(DirectFunctionCall1(byteain, PG_GETARG_DATUM(0)), pg_any_to_server);
}

SQL_FUNCTION(pg3d_mesh_receive)
{
    return recoded(DirectFunctionCall1(bytearecv, PG_GETARG_DATUM(0)), pg_any_to_server);
}

SQL_FUNCTION(pg3d_mesh_out)
{
    return DirectFunctionCall1(byteaout, outgoing(PG_GETARG_DATUM(0)));
}

SQL_FUNCTION(pg3d_mesh_send)
{
    return DirectFunctionCall1(byteasend, outgoing(PG_GETARG_DATUM(0)));
}
