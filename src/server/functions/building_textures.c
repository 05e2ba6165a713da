#include "server/pg/module.h"

#include "utils/tuplestore.h"

#include "modelling/textures/buildings.h"

SQL_FUNCTION(building_textures)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    for (int number = 0;; number++) {
        Bytes png = varlena_begin();
        const char *name = building_texture(number, &png);
        if (!name)
            return (Datum)0;
        tuplestore_putvalues(rows->setResult, rows->setDesc,
                             (Datum[]){CStringGetTextDatum(name), varlena_finish(&png)},
                             (bool[]){false, false});
    }
}
