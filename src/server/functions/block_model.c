/* Small models made of blocks, for the library's street furniture and balconies. */
#include "server/pg/module.h"

#include "utils/datum.h"

#include "formats/gltf/glb.h"
#include "geometry/color.h"
#include "geometry/measure.h"

/* Reads "x y z width depth height [top width, top depth] #colour": x and y are the middle, z the foot. */
static void add_block(Mesh *mesh, char *line)
{
    double numbers[8] = {0};
    int count = 0;
    Look look = plain_look;
    char *rest = NULL;
    for (char *word = strtok_r(line, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest))
        if (*word == '#' ? !color_parse(word, &look.color)
                         : count == COUNT_OF(numbers) || !text_to_number(word, &numbers[count++]))
            refuse(FAULT_VALUE, "a block cannot have '%s'", word);
    if (count != 6 && count != 8)
        refuse(FAULT_VALUE, "a block needs six or eight numbers");
    Face parent = {.look = COPY(Look, &look, 1), .x = EAST};
    Mesh cube = {0};
    mesh_add_box(&cube, &parent, (Vec3){-0.5, -0.5, 0}, (Vec3[]){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
    each_face (side, &cube) {
        Vec3 *points = COPY(Vec3, side->points, side->count);
        for (Vec3 *point = points; point < points + side->count; point++) {
            const double *size = numbers + (point->z > 0 && count == 8 ? 6 : 3);
            *point = (Vec3){numbers[0] + point->x * size[0], numbers[1] + point->y * size[1],
                            numbers[2] + point->z * numbers[5]};
            if (!vec3_in_range(*point))
                refuse(FAULT_VALUE, "a block is out of range");
        }
        Face face = face_offshoot(&parent, points, side->count);
        if (face_area(&face) > 0) /* a block without depth is a blade */
            mesh_add(mesh, &face);
    }
}

SQL_FUNCTION(pg3d_block_model)
{
    Mesh mesh = {0};
    char *rest = NULL, *blocks = text_to_cstring(PG_GETARG_TEXT_PP(0));
    for (char *line = strtok_r(blocks, ";", &rest); line; line = strtok_r(NULL, ";", &rest))
        add_block(&mesh, line);
    Bytes glb = glb_of_mesh(&mesh, NULL, 0), value = varlena_begin();
    bytes_put(&value, glb.data, glb.size);
    return datumCopy(varlena_finish(&value), false, -1);
}
