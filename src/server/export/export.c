/* pg3d_export, from its arguments to a writer. */
#include "server/export/export.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "formats/gltf/glb.h"
#include "formats/text/spelling.h"
#include "formats/scene/writers.h"
#include "geometry/ewkb.h"
#include "server/pg/crs.h"
#include "server/export/rows.h"
#include "server/project/parts.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"

/* In the order of sql/30_export.sql. */
/* clang-format off */
#define ARGUMENTS(X) \
    X(project) X(generation) X(format) X(layers) X(boundary) X(iteration) X(attributes) X(origin) X(name) \
    X(group_by) X(identify) X(instancing) X(compress) X(embed) X(vertical_crs) X(globe) X(lods) X(lod_error) \
    X(tile_size) X(paths) X(since) X(features) X(tree) X(unfinished) X(colors)
/* clang-format on */
#define AS_NUMBER(name) ARG_##name,
#define AS_TEXT(name) #name,
typedef enum Argument { ARGUMENTS(AS_NUMBER) ARGUMENT_COUNT } Argument;
static const char *const argument_names[] = {ARGUMENTS(AS_TEXT)};

#define TAKES(name) (1U << ARG_##name)
#define FOR_GLTF (TAKES(instancing) | TAKES(compress) | TAKES(embed) | TAKES(attributes) | TAKES(colors))
#define FOR_TILES                                                                                            \
    (TAKES(vertical_crs) | TAKES(globe) | TAKES(lods) | TAKES(lod_error) | TAKES(tile_size) | TAKES(paths) | \
     TAKES(since))
#define FOR_SOME (FOR_GLTF | FOR_TILES | TAKES(group_by))

enum { DEFAULT_TILE_KB = 512, MAX_TILE_KB = 65536, MAX_LODS = 8, DEFAULT_LOD_ERROR = 8 };

typedef struct Format {
    const char *name;
    Writer *(*begin)(Scene *scene); /* NULL for 3D Tiles */
    unsigned takes;                 /* of FOR_SOME */
    bool semantic;                  /* it names its features and their surfaces */
} Format;

static const Format formats[] = {
    {"glb", glb_writer, FOR_GLTF | TAKES(group_by)},
    {"3dtiles", NULL, FOR_GLTF | FOR_TILES},
    {"cityjson", cityjson_writer, TAKES(attributes), true},
    {"cityjsonseq", cityjsonseq_writer, TAKES(attributes), true},
    {"collada", collada_writer, TAKES(attributes) | TAKES(group_by) | TAKES(instancing)},
    {"obj", obj_writer, TAKES(group_by)},
    {"x3d", x3d_writer, TAKES(attributes) | TAKES(group_by) | TAKES(instancing)},
};

const char *utf8_of(const char *text)
{
    return pg_server_to_any(text, (int)strlen(text), PG_UTF8);
}

static bool flag_argument(FunctionCallInfo fcinfo, Argument argument, bool otherwise)
{
    return PG_ARGISNULL(argument) ? otherwise : PG_GETARG_BOOL(argument);
}

static int choice_argument(FunctionCallInfo fcinfo, Argument argument, const char *const *choices, int count,
                           int otherwise)
{
    const char *given = optional_text_argument(fcinfo, argument);
    Bytes listed = {0};
    for (int i = 0; given && i < count; i++) {
        if (pg_strcasecmp(given, choices[i]) == 0)
            return i;
        bytes_printf(&listed, "%s'%s'", i == 0 ? "" : i + 1 < count ? ", " : " or ", choices[i]);
    }
    if (given)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "%s must be %s, not '%s'", argument_names[argument],
                    bytes_text(&listed), given);
    return otherwise;
}

#define CHOICE(name, otherwise, ...)                                                                         \
    choice_argument(fcinfo, ARG_##name, (const char *const[]){__VA_ARGS__},                                  \
                    COUNT_OF(((const char *const[]){__VA_ARGS__})), otherwise)

/* Without repeats. NULL if it was not given. */
static const Names *names_argument(FunctionCallInfo fcinfo, Argument argument)
{
    if (PG_ARGISNULL(argument))
        return NULL;
    Datum *items = NULL;
    bool *nulls = NULL;
    int count = 0;
    deconstruct_array(PG_GETARG_ARRAYTYPE_P(argument), TEXTOID, -1, false, TYPALIGN_INT, &items, &nulls,
                      &count);
    Names *names = NEW(Names);
    Dictionary seen = {0};
    for (int i = 0; i < count; i++) {
        if (nulls[i])
            raise_error(ERRCODE_NULL_VALUE_NOT_ALLOWED, "%s must not hold NULL", argument_names[argument]);
        const char *name = text_of_datum(items[i]);
        if (!dictionary_get(&seen, name))
            seq_push(*names, name);
        dictionary_set(&seen, name, names);
    }
    return names;
}

static const Format *format_argument(FunctionCallInfo fcinfo)
{
    const char *names[COUNT_OF(formats)];
    for (int i = 0; i < COUNT_OF(formats); i++)
        names[i] = formats[i].name;
    required_text_argument(fcinfo, ARG_format, "format");
    const Format *format = &formats[choice_argument(fcinfo, ARG_format, names, COUNT_OF(names), 0)];
    for (Argument argument = 0; argument < ARGUMENT_COUNT; argument++)
        if (!PG_ARGISNULL(argument) && (FOR_SOME & ~format->takes) >> argument & 1)
            raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "%s does not apply to format '%s'",
                        argument_names[argument], format->name);
    return format;
}

static int srid_of(const Level *level)
{
    return (int)strtol(json_member_text(level->record, "srid"), NULL, 10);
}

static void add_level(Export *export, const char *name, bool unfinished)
{
    Answer record = query_read("SELECT pg3d_core.require_generation($1, $2)", export->project, name);
    Level level = {name,
                   DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(answer_at(record, 0, 0)))),
                   qualified_name(export->project, text_printf("%s_shapes", name)),
                   qualified_name(export->project, text_printf("%s_features", name))};
    if (!unfinished && !text_equal(json_member_text(level.record, "finished"), "true"))
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "Call pg3d_generate_tiles again to finish it, or pass unfinished => true.",
                        "generation \"%s\" is not finished", name);
    if (export->levels.count && srid_of(&level) != export->scene.srid)
        raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE, "Generate it again with the same srid.",
                        "level of detail \"%s\" has SRID %d, and not %d", name, srid_of(&level),
                        export->scene.srid);
    export->scene.srid = srid_of(&level);
    seq_push(export->levels, level);
}

static void read_levels(Export *export, FunctionCallInfo fcinfo)
{
    bool unfinished = flag_argument(fcinfo, ARG_unfinished, false);
    add_level(export, required_text_argument(fcinfo, ARG_generation, "generation"), unfinished);
    const Names *lods = names_argument(fcinfo, ARG_lods);
    if (lods && lods->count > MAX_LODS)
        raise_error(ERRCODE_PROGRAM_LIMIT_EXCEEDED, "lods can name at most %d generations", MAX_LODS);
    for (int i = 0; lods && i < lods->count; i++)
        add_level(export, lods->items[i], unfinished);
    Answer crs = query_read(text_printf("SELECT auth_name, auth_srid FROM %s.spatial_ref_sys WHERE srid = %d "
                                        "AND auth_name ~ '^[A-Za-z_0-9]+$' AND auth_srid IS NOT NULL",
                                        postgis()->schema, export->scene.srid),
                            NULL);
    export->scene.authority = answer_at(crs, 0, 0);
    export->scene.code = answer_at(crs, 0, 1);
    const Crs *own = crs.rows ? NULL : crs_of(export->scene.srid);
    if (own && own->vertical) { /* a compound without a code still has one for its plan */
        export->scene.authority = proj_get_id_auth_name(own->horizontal, 0);
        export->scene.code = proj_get_id_code(own->horizontal, 0);
    }
    for (int i = 0; PG_ARGISNULL(ARG_paths) && i < export->levels.count; i++)
        query_read("SELECT pg3d_core.warn_if_behind($1, $2)", export->project, export->levels.items[i].name);
}

static Vec3 given_origin(Datum geometry, int srid)
{
    Bytes ewkb = ewkb_of_geometry(geometry);
    Mesh mesh = {0};
    crs_load(&mesh, ewkb.data, ewkb.size, srid, 0);
    if (mesh.count != 1 || mesh.faces[0].form != FORM_POINT)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "origin must be one point");
    return mesh.faces[0].points[0];
}

/* An earlier tileset's, so that its tiles stay good; or else the centre of the whole generation. */
static Vec3 default_origin(const Export *export)
{
    const char *sql =
        export->since
            ? "SELECT o[0], o[1], o[2] FROM jsonb_extract_path($1::jsonb, 'asset', 'extras', 'origin') o"
            : text_printf("SELECT coalesce(round((min((bounds[1])[0]) + max((bounds[0])[0])) / 2), 0), "
                          "coalesce(round((min((bounds[1])[1]) + max((bounds[0])[1])) / 2), 0), 0 FROM %s",
                          export->levels.items[0].features);
    Answer answer = query_read(sql, export->since ? JsonbToCString(NULL, &export->since->root, 0) : NULL);
    double parts[3] = {0};
    for (int i = 0; i < 3; i++)
        if (!answer_at(answer, 0, i) || !text_to_number(answer_at(answer, 0, i), &parts[i]) ||
            fabs(parts[i]) > MAX_COORDINATE)
            raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "since must be a tileset.json that pg3d wrote");
    return (Vec3){parts[0], parts[1], parts[2]};
}

static Bytes load_asset(Scene *scene, Asset asset, const char **name)
{
    Bytes content =
        part_content(((Export *)scene)->project, asset == ASSET_MODEL ? MEANS_MODEL : MEANS_TEXTURE, *name);
    *name = text_printf("%s", utf8_of(*name));
    return content;
}

static void read_style(Export *export, FunctionCallInfo fcinfo, const Format *format)
{
    Scene *scene = &export->scene;
    const char *name = optional_text_argument(fcinfo, ARG_name);
    scene->name = safe_name(utf8_of(name ? name : export->levels.items[0].name));
    export->identify = CHOICE(identify, IDENTIFY_ROW, "row", "shape", "none");
    scene->instancing =
        CHOICE(instancing, format->begin ? INSTANCE_NODES : INSTANCE_GPU, "nodes", "gpu", "none");
    scene->compress = flag_argument(fcinfo, ARG_compress, false);
    scene->colored_materials = CHOICE(colors, false, "vertex", "material");
    scene->embed = flag_argument(fcinfo, ARG_embed, format->begin != NULL);

    /* The XML formats have nowhere but a node for attributes. */
    bool only_nodes = format->takes & TAKES(group_by) && format->begin != glb_writer;
    bool has_attributes = !PG_ARGISNULL(ARG_attributes);
    scene->by_feature = CHOICE(group_by, only_nodes && has_attributes, "material", "feature");
    if (has_attributes && (export->identify == IDENTIFY_NONE || (only_nodes && !scene->by_feature)))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "attributes cannot be exported with %s",
                    export->identify == IDENTIFY_NONE ? "identify => 'none'" : "group_by => 'material'");
    if (only_nodes && !scene->by_feature)
        export->identify = IDENTIFY_NONE;
    export->needs_names = scene->by_feature || format->semantic;
    export->needs_symbols = format->semantic;
}

static void read_filters(Export *export, FunctionCallInfo fcinfo)
{
    export->layers = names_argument(fcinfo, ARG_layers);
    export->tree = flag_argument(fcinfo, ARG_tree, false);
    if (!PG_ARGISNULL(ARG_iteration))
        export->iteration = text_printf("%d", PG_GETARG_INT32(ARG_iteration));
    if (!PG_ARGISNULL(ARG_features)) {
        Oid output = InvalidOid;
        getTypeOutputInfo(INT8RANGEOID, &output, &(bool){0});
        export->features = OidOutputFunctionCall(output, PG_GETARG_DATUM(ARG_features));
    }
    selection_prepare(export, optional_text_argument(fcinfo, ARG_boundary));
    if (!PG_ARGISNULL(ARG_attributes))
        attributes_prepare(export, names_argument(fcinfo, ARG_attributes));
}

static void read_tiling(Export *export, FunctionCallInfo fcinfo)
{
    int tile_kb = PG_ARGISNULL(ARG_tile_size) ? DEFAULT_TILE_KB : PG_GETARG_INT32(ARG_tile_size);
    if (tile_kb < 1 || tile_kb > MAX_TILE_KB)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "tile_size must be from 1 to %d kB, not %d", MAX_TILE_KB,
                    tile_kb);
    export->tile_bytes = (size_t)tile_kb << 10;
    export->lod_error = PG_ARGISNULL(ARG_lod_error) ? DEFAULT_LOD_ERROR : PG_GETARG_FLOAT8(ARG_lod_error);
    if (!(export->lod_error >= 0.001 && export->lod_error <= 10000))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "lod_error must be from 0.001 to 10000 metres, not %g",
                    export->lod_error);
    export->paths = names_argument(fcinfo, ARG_paths);
    if (export->paths && export->since)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "paths and since cannot be combined");

    const char *vertical_crs = optional_text_argument(fcinfo, ARG_vertical_crs);
    bool placed = export->scene.srid != 0, announce = !export->paths;
    if (flag_argument(fcinfo, ARG_globe, placed || vertical_crs))
        heights_prepare(export, vertical_crs, announce);
    else if (vertical_crs)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "vertical_crs does not apply with globe => false");
    else if (PG_ARGISNULL(ARG_globe) && announce)
        ereport(NOTICE, errmsg("the generation has no CRS, so its tileset has no place on the globe"));
}

static void write_portion(const Portion *portion, void *writer)
{
    portion_write(portion, writer);
}

SQL_FUNCTION(pg3d_export)
{
    Export *export = NEW(Export);
    Scene *scene = &export->scene;
    *scene = (Scene){.arena = current_arena, .output = rows_begin(fcinfo), .load = load_asset};
    export->project = required_text_argument(fcinfo, ARG_project, "project");
    export->since = PG_ARGISNULL(ARG_since) ? NULL : PG_GETARG_JSONB_P(ARG_since);
    const Format *format = format_argument(fcinfo);
    read_levels(export, fcinfo);
    read_style(export, fcinfo, format);
    read_filters(export, fcinfo);
    scene->origin = PG_ARGISNULL(ARG_origin) ? default_origin(export)
                                             : given_origin(PG_GETARG_DATUM(ARG_origin), scene->srid);
    if (format->begin) {
        Writer *writer = format->begin(scene);
        selection_read(export, export->levels.items, NULL, write_portion, writer);
        arena_switch(arena_child(current_arena));
        writer->finish(writer);
    } else {
        read_tiling(export, fcinfo);
        tiles_export(export);
    }
    rows_finish(scene->output);
    return 0;
}
