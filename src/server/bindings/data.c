#include "server/bindings/binding.h"

#include "utils/lsyscache.h"

#include "geometry/color.h"
#include "formats/text/length.h"
#include "server/runtime/region.h"
#include "server/pg/crs.h"

/* NULL for an empty field too: spreadsheets and Shapefiles save a missing value so. */
static const char *optional_field(const Call *call, const Val *name)
{
    const char *text = call->row && !name->null ? row_field(call->row, name->text) : NULL;
    return text && *text ? text : NULL;
}

BIND_FUNCTION(attr_text)
{
    const char *text = optional_field(call, a);
    return text ? val_text(text) : a[1];
}

BIND_FUNCTION(attr_float)
{
    const char *text = optional_field(call, a);
    double number = 0;
    return text && text_to_number(text, &number) ? val_float(number) : a[1];
}

BIND_FUNCTION(attr_boolean)
{
    const char *text = optional_field(call, a);
    bool truth = false;
    return text && parse_bool(text, &truth) ? val_boolean(truth) : a[1];
}

BIND_FUNCTION(attr_color)
{
    const char *text = optional_field(call, a);
    Color color;
    return text && color_parse(text, &color) ? val_color(color) : a[1];
}

BIND_FUNCTION(has_field)
{
    if (!call->row)
        return val_boolean(false);
    bool possible = source_column(call->row->source, a[0].text) != NULL;
    each_item (column, call->row->source->columns)
        possible |= column_has_keys(column);
    return val_boolean(possible);
}

BIND_FUNCTION(metres)
{
    double metres = 0;
    if (length_parse(a[0].text, &metres))
        return val_measure(metres);
    call->null_reason = text_printf("'%s' is no length", a[0].text);
    return NULL_VAL;
}

static Val record_of(const Face *face)
{
    return (Val){KIND_RECORD, !face || !face->origin, .row = face ? row_of(face) : NULL};
}

BIND_FUNCTION(record_of_polygon)
{
    return record_of(a[0].face);
}

BIND_FUNCTION(record_of_shape)
{
    return record_of(a[0].view->mesh.count ? a[0].view->mesh.faces : NULL);
}

BIND_FUNCTION(field_text)
{
    const char *text = row_required_field(a[0].row, a[1].text);
    if (!text)
        refuse(FAULT_VALUE, "field \"%s\" is NULL", a[1].text);
    return val_text(text);
}

BIND_FUNCTION(field_float)
{
    const char *text = bind_field_text(call, a).text;
    double number = 0;
    if (!text_to_number(text, &number))
        refuse(FAULT_VALUE, "field \"%s\" is '%s', which is no number", a[1].text, text);
    return val_float(number);
}

BIND_FUNCTION(field_integer)
{
    return val_rounded(bind_field_float(call, a).number);
}

BIND_FUNCTION(field_geometry)
{
    Region *region = region_of_hex(call->run, bind_field_text(call, a).text);
    if (!region)
        refuse(FAULT_VALUE, "field \"%s\" is no geometry", a[1].text);
    return (Val){KIND_GEOMETRY, .region = region};
}

BIND_SHAPE_OP(set_geometry)
{
    each_face (face, region_mesh(call->run, a[0].region)) {
        Face *added = mesh_add(out, in->faces);
        *added = face_piece(in->faces, face->points, face->count);
        added->form = face->form, added->ends = face->ends, added->rings = face->rings;
        added->normal = face->normal, added->x = face->x;
    }
}

BIND_FUNCTION(recd)
{
    Val arguments[] = {record_of(a[0].face), a[1]};
    return arguments[0].null ? NULL_VAL : bind_field_float(call, arguments);
}

/* Whether `place`, within this application, reports for the row at hand for the first time. */
static bool reports_first(Call *call, uint64 place)
{
    struct Reported {
        uint32 serial;
        uint64 place;
        const Row *last;
        Dictionary rows; /* in the application's own memory, hence `serial` */
    } *reported = run_cache(call->run, "report", sizeof *reported);
    if (reported->serial != call->serial || reported->place != place)
        *reported = (struct Reported){.serial = call->serial, .place = place};
    if (reported->last == call->row)
        return false;
    reported->last = call->row;
    if (call->shape->row)
        return true;
    const char *key = text_printf("%p", (void *)call->row);
    bool first = !dictionary_get(&reported->rows, key);
    dictionary_set(&reported->rows, key, call->row);
    return first;
}

static void report(Call *call, const Face *face, const Val *a, uint64 place)
{
    const CityObject *object = face_meaning(face).object;
    if (call->row && reports_first(call, place))
        seq_push(call->reports,
                 (Report){call->row, a[0].text, a[1], object_is_own(object) ? NULL : object->id});
}

BIND_POLYGON_OP(report_number)
{
    report(call, face, a, (uintptr_t)call->whole);
    mesh_add(out, face);
}

BIND_POLYGON_OP(report_text)
{
    bind_report_number(call, out, face, a);
}

BIND_POLYGON_OP(report_once)
{
    report(call, face, a, a[2].integer);
    mesh_add(out, face);
}

BIND_POLYGON_OP(warn)
{
    run_warn(call->run, a[0].text);
    mesh_add(out, face);
}

BIND_POLYGON_OP(problem)
{
    call_problem(call, "approximated", "%s", a[0].text);
    mesh_add(out, face);
}

BIND_FUNCTION(has_column)
{
    return val_boolean(call->row && source_column(call->row->source, a[0].text));
}

BIND_FUNCTION(comes_from)
{
    const Source *source = call->row ? call->row->source : NULL;
    if (!source || !source->short_name)
        return val_boolean(false);
    return val_boolean(text_equal(source->name, a[0].text) ||
                       pg_strcasecmp(source->short_name, a[0].text) == 0);
}

BIND_FUNCTION(shape_attr)
{
    const Mesh *mesh = a[0].null ? NULL : &a[0].view->mesh;
    const Row *row = mesh && mesh->count && !a[1].null ? row_of(mesh->faces) : NULL;
    return val_or_default(row ? row_field(row, a[1].text) : NULL, a[2]);
}

BIND_FUNCTION(source_unit)
{
    const Field *geometry = call->row ? &call->row->geometry : NULL;
    int srid = geometry && geometry->data ? ewkb_srid(geometry->data, geometry->size) : 0;
    return val_float(srid && !crs_of(srid)->geographic ? crs_of(srid)->metres_per_unit : 1);
}

BIND_POLYGON_OP(stop_run)
{
    (void)out, (void)face;
    raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "%s", a[0].text);
}

BIND_POLYGON_OP(skip_polygon)
{
    (void)out, (void)face;
    call_problem(call, "skipped", "%s", a[0].text);
}

BIND_FUNCTION(lon_lat)
{
    return call->run->srid > 0 ? val_vector(crs_on_the_globe(call->run->srid, a[0].vector)) : NULL_VAL;
}

BIND_FUNCTION(true_north)
{
    return val_measure(call_true_north(call));
}
