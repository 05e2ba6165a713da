/* The SQL functions for plants, cracks and patterns. */
#include "server/pg/arguments.h"
#include "server/pg/crs.h"
#include "server/pg/mesh_type.h"
#include "server/pg/postgis.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/datum.h"

#include "formats/gltf/glb.h"
#include "formats/image/png.h"
#include "geometry/color.h"
#include "geometry/planar/load.h"
#include "modelling/cracks/cracks.h"
#include "modelling/plants/lsystem.h"
#include "modelling/textures/pattern.h"

static Datum bytea_of(Bytes bytes)
{
    Bytes value = varlena_begin();
    bytes_put(&value, bytes.data, bytes.size);
    return datumCopy(varlena_finish(&value), false, -1);
}

static Color color_of_datum(Datum datum)
{
    Color color;
    if (!color_parse(text_of_datum(datum), &color))
        refuse(FAULT_VALUE, "'%s' is no colour", text_of_datum(datum));
    return color;
}

/* From the arguments (source, iterations, angle, ...). */
static Figure figure_of(FunctionCallInfo fcinfo, Walk walk)
{
    walk.angle = PG_GETARG_FLOAT8(2);
    return turtle_walk(lsystem_word(text_of_datum(PG_GETARG_DATUM(0)), PG_GETARG_INT32(1), walk.seed), &walk);
}

SQL_FUNCTION(pg3d_lsystem_word)
{
    const char *source = text_of_datum(PG_GETARG_DATUM(0));
    PG_RETURN_TEXT_P(cstring_to_text(lsystem_word(source, PG_GETARG_INT32(1), PG_GETARG_INT64(2))));
}

SQL_FUNCTION(pg3d_lsystem)
{
    Figure figure = figure_of(fcinfo, (Walk){.step = PG_GETARG_FLOAT8(3),
                                             .seed = PG_GETARG_INT64(4),
                                             .merge = PG_GETARG_BOOL(5),
                                             .shrink = PG_GETARG_FLOAT8(6),
                                             .jitter = PG_GETARG_FLOAT8(7)});
    Mesh lines = {0};
    mesh_reserve(&lines, figure.segments.count);
    each_item (segment, figure.segments)
        mesh_add(&lines, &(Face){.form = FORM_LINE, .points = segment->ends, .count = 2, .rings = 1});
    Bytes ewkb = varlena_begin();
    ewkb_write_mesh(&ewkb, &lines, 0);
    if (lines.count == 0)
        ewkb.data[VARHDRSZ + 1] = 5; /* an empty MultiLineString, not an empty MultiPolygon */
    return geometry_of_ewkb(&ewkb);
}

SQL_FUNCTION(pg3d_lsystem_saving)
{
    Figure figure =
        figure_of(fcinfo, (Walk){.step = 1, .seed = PG_GETARG_INT64(3), .merge = true, .shrink = 1});
    TupleDesc columns = NULL;
    get_call_result_type(fcinfo, NULL, &columns);
    Datum values[] = {
        Int32GetDatum(figure.strokes), Int32GetDatum(figure.segments.count),
        Float8GetDatum(figure.strokes ? 1 - (double)figure.segments.count / figure.strokes : 0)};
    return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, (bool[3]){0}));
}

static Mesh plant_arguments(FunctionCallInfo fcinfo)
{
    Plant plant = {.height = PG_GETARG_FLOAT8(3),
                   .seed = PG_GETARG_INT64(4),
                   .foliage = foliage_named(text_of_datum(PG_GETARG_DATUM(5))),
                   .leaf_size = PG_GETARG_FLOAT8(6),
                   .trunk = PG_GETARG_FLOAT8(7),
                   .leaf = color_of_datum(PG_GETARG_DATUM(8)),
                   .bark = color_of_datum(PG_GETARG_DATUM(9))};
    Figure figure = figure_of(fcinfo, (Walk){.step = 1,
                                             .seed = plant.seed,
                                             .merge = true,
                                             .shrink = PG_GETARG_FLOAT8(10),
                                             .jitter = PG_GETARG_FLOAT8(11)});
    Mesh mesh = {0};
    plant_mesh(&mesh, &figure, &plant, (Vec3){0}, &(Face){0}, "Plant");
    return mesh;
}

SQL_FUNCTION(pg3d_plant)
{
    Mesh mesh = plant_arguments(fcinfo);
    return datumCopy(datum_of_mesh(&mesh, 0, false), false, -1);
}

SQL_FUNCTION(pg3d_plant_model)
{
    Mesh mesh = plant_arguments(fcinfo);
    plant_centre(&mesh);
    return bytea_of(glb_of_mesh(&mesh, NULL, 0));
}

static CrackStyle crack_arguments(FunctionCallInfo fcinfo)
{
    CrackStyle preset = crack_preset(required_text_argument(fcinfo, 1, "preset"));
    return (CrackStyle){.kill_distance = optional_number(fcinfo, 4, "kill_distance", preset.kill_distance),
                        .radius = optional_number(fcinfo, 5, "radius", preset.radius),
                        .step = optional_number(fcinfo, 6, "step", preset.step),
                        .growth = optional_number(fcinfo, 7, "growth", preset.growth),
                        .iterations = optional_integer(fcinfo, 8, preset.iterations),
                        .rows = optional_integer(fcinfo, 9, preset.rows),
                        .columns = optional_integer(fcinfo, 10, preset.columns),
                        .rings = optional_truth(fcinfo, 11, preset.rings),
                        .islands = optional_truth(fcinfo, 12, preset.islands),
                        .spokes = preset.spokes,
                        .outward = preset.outward,
                        .crossing = preset.crossing};
}

static const Vec3 *origin_argument(FunctionCallInfo fcinfo, int number, int srid)
{
    if (PG_ARGISNULL(number))
        return NULL;
    Bytes ewkb = ewkb_of_geometry(PG_GETARG_DATUM(number));
    Mesh mesh = ewkb_read(ewkb.data, ewkb.size, 1).mesh;
    int own = ewkb_srid(ewkb.data, ewkb.size);
    if (mesh.count != 1 || mesh.faces->form != FORM_POINT || !vec3_in_range(*mesh.faces->points) ||
        (own && own != srid))
        refuse(FAULT_VALUE, "origin must be a point in the area's SRID");
    return mesh.faces->points;
}

static void put_crack(ReturnSetInfo *rows, const CrackLine *line, int srid)
{
    Bytes ewkb = varlena_begin();
    FaceForm form = line->width > 0 ? FORM_LINE : FORM_POINT;
    ewkb_write_face(&ewkb, &(Face){.form = form, .points = line->ends, .count = 2, .rings = 1}, srid);
    Datum values[] = {CStringGetTextDatum(line->kind), Float8GetDatum(line->width), geometry_of_ewkb(&ewkb)};
    tuplestore_putvalues(rows->setResult, rows->setDesc, values, (bool[3]){0});
    pfree(DatumGetPointer(values[0]));
    pfree(DatumGetPointer(values[2]));
}

SQL_FUNCTION(pg3d_cracks)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    if (PG_ARGISNULL(0))
        return 0;
    CrackStyle style = crack_arguments(fcinfo);
    uint64 seed = DatumGetInt64(required_argument(fcinfo, 2, "seed"));
    Bytes ewkb = ewkb_of_geometry(PG_GETARG_DATUM(0));
    int srid = ewkb_srid(ewkb.data, ewkb.size);
    if (srid && crs_of(srid)->geographic)
        raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE, "Use ST_Transform.",
                        "cracks need a projected CRS, and SRID %d is in degrees", srid);
    const Vec3 *origin = origin_argument(fcinfo, 3, srid);
    Sketch sketch = ewkb_read(ewkb.data, ewkb.size, 0.01);
    Mesh faces = {0};
    load_sketch(&faces, &sketch, 1);
    each_face (face, &faces) {
        if (face->form != FORM_POLYGON)
            refuse(FAULT_VALUE, "only polygons can crack");
        ArenaMark mark = arena_mark(current_arena);
        CrackLines lines = crack_lines(face, &style, origin, mix(seed, face - faces.faces));
        each_item (line, lines)
            if (line->width > 0 || optional_truth(fcinfo, 13, false))
                put_crack(rows, line, srid);
        arena_release(current_arena, mark);
    }
    return 0;
}

static Datum png_of_field(const float *field, int size, Datum colors)
{
    Datum *items = NULL;
    int count = 0;
    deconstruct_array(DatumGetArrayTypeP(colors), TEXTOID, -1, false, TYPALIGN_INT, &items, NULL, &count);
    Color *ramp = NEW_ARRAY(Color, count);
    for (int i = 0; i < count; i++)
        ramp[i] = color_of_datum(items[i]);
    Bytes png = {0};
    picture_write_png(&png, pattern_colors(field, size, ramp, count), size, size);
    return bytea_of(png);
}

static Kernel kernel_of(Datum datum)
{
    ArrayType *array = DatumGetArrayTypeP(datum);
    if (ARR_NDIM(array) != 2 || array_contains_nulls(array))
        refuse(FAULT_VALUE, "the kernel must be a two-dimensional array without NULLs");
    return (Kernel){ARR_DIMS(array)[0], ARR_DIMS(array)[1], (const double *)ARR_DATA_PTR(array)};
}

SQL_FUNCTION(pg3d_pattern)
{
    Pigment pigment = pigment_preset(required_text_argument(fcinfo, 0, "preset"));
    int size = DatumGetInt32(required_argument(fcinfo, 1, "size"));
    pigment.seed = DatumGetInt64(required_argument(fcinfo, 2, "seed"));
    pigment.cells = optional_integer(fcinfo, 4, pigment.cells);
    pigment.cover = optional_number(fcinfo, 5, "cover", pigment.cover);
    pigment.iterations = optional_integer(fcinfo, 6, pigment.iterations);
    if (!PG_ARGISNULL(7))
        pigment.kernel = kernel_of(PG_GETARG_DATUM(7)), pigment.saturates = false;
    return png_of_field(pattern_pigment(&pigment, size), size, required_argument(fcinfo, 3, "colors"));
}

SQL_FUNCTION(pg3d_noise_texture)
{
    int size = PG_GETARG_INT32(0);
    Fractal fractal = {PG_GETARG_INT64(1), PG_GETARG_INT32(5), PG_GETARG_FLOAT8(6)};
    return png_of_field(pattern_noise(&fractal, PG_GETARG_INT32(3), PG_GETARG_INT32(4), size), size,
                        PG_GETARG_DATUM(2));
}
