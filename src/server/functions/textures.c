#include "server/pg/module.h"

#include "formats/image/image.h"

SQL_FUNCTION(pg3d_checked_image)
{
    bytea *image = PG_GETARG_BYTEA_PP(0);
    image_admit(VARDATA_ANY(image), VARSIZE_ANY_EXHDR(image));
    PG_RETURN_BYTEA_P(image);
}
