#include "server/bindings/binding.h"

#include "formats/image/image.h"
#include "formats/gltf/model.h"
#include "geometry/bearing.h"
#include "modelling/faces/loft.h"
#include "modelling/faces/primitive.h"
#include "server/project/parts.h"

enum { FITTED_SIDES = 16 };

typedef struct Measuring {
    const char *project, *name;
    Vec3 size;
} Measuring;

static void measure_model(void *argument)
{
    Measuring *measuring = argument;
    Bytes glb = part_content(measuring->project, MEANS_MODEL, measuring->name);
    measuring->size = model_read(glb.data, glb.size, measuring->name).size;
}

/* Each model is read once in a run, and only its size is kept. */
static Vec3 natural_size(Run *run, const char *name)
{
    Vec3 *size = run_cache(run, text_printf("model size %s", name), sizeof *size);
    if (size->x == 0) {
        const char *missing =
            *name ? part_missing(run->settings.project, MEANS_MODEL, name) : "the model has no name";
        if (missing)
            refuse(FAULT_VALUE, "%s", missing);
        Measuring measuring = {run->settings.project, name, {0, 0, 0}};
        with_arena(measure_model, &measuring);
        *size = measuring.size;
    }
    return *size;
}

static void insert_on(Call *call, Mesh *out, const Face *face, const char *model, Vec3 size)
{
    Scope box = box_on_face(face, size_in_proportion(size, natural_size(call->run, model)));
    add_instance(out, face, &box, model);
}

BIND_SHAPE_OP(insert)
{
    if (mesh_is_solid(in)) {
        Scope box = mesh_scope(in);
        natural_size(call->run, a[0].text); /* refuses a missing model */
        add_instance(out, in->faces, &box, a[0].text);
        return;
    }
    each_face (face, in) {
        if (face->form != FORM_POLYGON || !face_axes(face) || !axes_lie_in(face_axes(face), face)) {
            insert_on(call, out, face, a[0].text, (Vec3){0});
            continue;
        }
        Scope box = face_scope(face);
        box.size = size_in_proportion((Vec3){box.size.x, box.size.y, 0}, natural_size(call->run, a[0].text));
        add_instance(out, face, &box, a[0].text);
    }
}

BIND_POLYGON_OP(insert_high)
{
    if (a[1].number <= 0)
        refuse(FAULT_VALUE, "the height must be above 0");
    insert_on(call, out, face, a[0].text, (Vec3){0, 0, a[1].number});
}

BIND_POLYGON_OP(insert_sized)
{
    insert_on(call, out, face, a[0].text, a[1].vector);
}

static void stand_round(const Call *call, Mesh *out, const Face *face, Primitive primitive, const Val *a)
{
    double width = 2 * a[0].number;
    Scope box = box_on_face(face, (Vec3){width, width, a[1].null ? width : a[1].number});
    add_primitive(out, face, &box, primitive, a[2].integer, call->rule);
}

BIND_POLYGON_OP(box_sized)
{
    Scope box = box_on_face(face, (Vec3){a[0].number, a[1].number, a[2].number});
    add_primitive(out, face, &box, PRIMITIVE_BOX, 0, call->rule);
}

BIND_POLYGON_OP(cylinder_sized)
{
    stand_round(call, out, face, PRIMITIVE_CYLINDER, a);
}

BIND_POLYGON_OP(cone_sized)
{
    stand_round(call, out, face, PRIMITIVE_CONE, a);
}

BIND_POLYGON_OP(sphere_sized)
{
    stand_round(call, out, face, PRIMITIVE_SPHERE, a);
}

static void fill_scope(const Call *call, Mesh *out, const Mesh *in, Primitive primitive)
{
    Scope box = mesh_scope(in);
    add_primitive(out, in->faces, &box, primitive, FITTED_SIDES, call->rule);
}

BIND_SHAPE_OP(box_fitted)
{
    fill_scope(call, out, in, PRIMITIVE_BOX);
}

BIND_SHAPE_OP(cylinder_fitted)
{
    fill_scope(call, out, in, PRIMITIVE_CYLINDER);
}

BIND_SHAPE_OP(cone_fitted)
{
    fill_scope(call, out, in, PRIMITIVE_CONE);
}

BIND_SHAPE_OP(sphere_fitted)
{
    fill_scope(call, out, in, PRIMITIVE_SPHERE);
}

static const CrossSection *cross_sections(const Val *heights, const Val *scales, const Val *turns)
{
    int count = heights->count;
    if (count < 2 || scales->count != count || (!turns->null && turns->count != count))
        refuse(FAULT_VALUE, "the lists must be of one length, and of two or more");
    CrossSection *sections = NEW_ARRAY(CrossSection, count);
    for (int i = 0; i < count; i++)
        sections[i] = (CrossSection){heights->items[i].number, scales->items[i].number,
                                     turns->null ? 0 : to_radians(turns->items[i].number)};
    return sections;
}

BIND_POLYGON_OP(lathe)
{
    lathe(out, face, cross_sections(&a[1], &a[0], &NULL_VAL), a[0].count, a[2].integer, call->rule);
}

BIND_POLYGON_OP(loft)
{
    int first = out->count;
    loft(out, face, cross_sections(&a[0], &a[1], &a[2]), a[0].count, call->rule);
    name_walls(out, first, face);
}

BIND_SHAPE_OP(loft_through)
{
    loft_through(out, in, call->rule);
}

SQL_FUNCTION(pg3d_checked_model)
{
    bytea *glb = PG_GETARG_BYTEA_PP(0);
    Model model = model_read(VARDATA_ANY(glb), VARSIZE_ANY_EXHDR(glb), "");
    each_item (image, model.images)
        image_admit(image->data, image->size);
    PG_RETURN_BYTEA_P(glb);
}
