#include "server/pg/module.h"

#include "utils/tuplestore.h"

#include "formats/image/png.h"
#include "modelling/textures/buildings.h"

SQL_FUNCTION(building_textures)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    for (int number = 0;; number++) {
        BuildingTexture texture = building_texture(number);
        if (!texture.name)
            return (Datum)0;
        Bytes png = varlena_begin();
        picture_write_png(&png, texture.pixels, texture.width, texture.height);
        tuplestore_putvalues(rows->setResult, rows->setDesc,
                             (Datum[]){CStringGetTextDatum(texture.name), varlena_finish(&png)},
                             (bool[]){false, false});
    }
}
