/* pg3d_export, from its arguments to a writer. */
#include "server/export/export.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "formats/detail/detail.h"
#include "formats/gltf/glb.h"
#include "formats/text/spelling.h"
#include "formats/scene/writers.h"
#include "geometry/ewkb.h"
#include "server/pg/crs.h"
#include "server/export/rows.h"
#include "server/project/parts.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"

/* In the order of sql/export/export.sql. */
/* clang-format off */
#define ARGUMENTS(X) \
    X(project) X(generation) X(format) X(layers) X(boundary) X(iteration) X(attributes) X(origin) X(name) \
    X(group_by) X(identify) X(instancing) X(compress) X(embed) X(vertical_crs) X(globe) X(lods) X(lod_error) \
    X(tile_size) X(paths) X(since) X(features) X(tree) X(unfinished) X(colors) X(symbols) X(quantize) \
    X(height_offset) X(levels) X(chunk_size) X(collision) X(weld)
/* clang-format on */
#define AS_NUMBER(name) ARG_##name,
#define AS_TEXT(name) #name,
typedef enum Argument { ARGUMENTS(AS_NUMBER) ARGUMENT_COUNT } Argument;
static const char *const argument_names[] = {ARGUMENTS(AS_TEXT)};

#define TAKES(name) ((uint64_t)1 << ARG_##name)
#define FOR_GLTF                                                                                             \
    (TAKES(instancing) | TAKES(compress) | TAKES(embed) | TAKES(attributes) | TAKES(colors) |                \
     TAKES(quantize) | TAKES(levels) | TAKES(lod_error) | TAKES(weld))
#define FOR_ENGINES (TAKES(chunk_size) | TAKES(collision))
#define FOR_TILES                                                                                            \
    (TAKES(vertical_crs) | TAKES(globe) | TAKES(lods) | TAKES(height_offset) | TAKES(tile_size) |            \
     TAKES(paths) | TAKES(since))
#define FOR_CITYJSON (TAKES(attributes) | TAKES(lods) | TAKES(vertical_crs))
#define FOR_SOME (FOR_GLTF | FOR_TILES | FOR_ENGINES | TAKES(group_by))

/* What an update finds in other ways, or has no use for. */
#define NOT_REPEATED                                                                                         \
    (TAKES(project) | TAKES(generation) | TAKES(format) | TAKES(origin) | TAKES(name) | TAKES(paths) |       \
     TAKES(since) | TAKES(unfinished))

enum { DEFAULT_TILE_KB = 512, COMPRESSED_TILE_KB = 8192, MAX_TILE_KB = 65536 };
enum { MAX_LODS = 8, DEFAULT_LOD_ERROR = 8, DEFAULT_CHUNK = 256, MAX_CHUNK = 65536 };

#define DEFAULT_PRECISION 0.005

typedef struct Format {
    const char *name;
    Writer *(*begin)(Scene *scene); /* NULL for 3D Tiles */
    uint64_t takes;                 /* of FOR_SOME */
    bool semantic;                  /* it names its features and their surfaces */
} Format;

static const Format formats[] = {
    {"glb", glb_writer, FOR_GLTF | FOR_ENGINES | TAKES(group_by)},
    {"3dtiles", NULL, FOR_GLTF | FOR_TILES},
    {"cityjson", delivery_file, FOR_CITYJSON, true},
    {"cityjsonseq", delivery_sequence, FOR_CITYJSON, true},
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

static double number_argument(FunctionCallInfo fcinfo, Argument argument, double otherwise, double least,
                              double most, const char *unit)
{
    bool is_whole = argument == ARG_tile_size || argument == ARG_levels || argument == ARG_chunk_size;
    if (PG_ARGISNULL(argument))
        return otherwise;
    double number = is_whole ? PG_GETARG_INT32(argument) : PG_GETARG_FLOAT8(argument);
    if (!(number >= least && number <= most))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "%s must be from %g to %g%s, not %g",
                    argument_names[argument], least, most, unit, number);
    return number;
}

/* Refuses an argument that was given, but has no effect as things are. */
static void require_if_given(FunctionCallInfo fcinfo, Argument argument, bool applies, const char *when)
{
    if (!PG_ARGISNULL(argument) && !applies)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "%s does not apply %s", argument_names[argument], when);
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
    export->row_attributes =
        columns_choose(export, names_argument(fcinfo, ARG_attributes),
                       (format->semantic || format->takes & TAKES(compress)) &&
                           (PG_ARGISNULL(ARG_identify) || export->identify == IDENTIFY_SHAPE));
    if (export->columns.count && !format->semantic && export->identify == IDENTIFY_ROW) {
        if (!PG_ARGISNULL(ARG_identify))
            raise_error(ERRCODE_INVALID_PARAMETER_VALUE,
                        "\"%s\" is a column of shapes, so it needs identify => 'shape'",
                        export->columns.items[0]);
        export->identify = IDENTIFY_SHAPE;
    }
    scene->instancing = CHOICE(instancing,
                               !format->begin                ? INSTANCE_GPU
                               : format->begin == glb_writer ? INSTANCE_LARGE
                                                             : INSTANCE_NODES,
                               "nodes", "gpu", "none", "auto");
    scene->compress = flag_argument(fcinfo, ARG_compress, false);
    require_if_given(fcinfo, ARG_quantize, scene->compress, "without compress");
    scene->precision =
        number_argument(fcinfo, ARG_quantize, scene->compress ? DEFAULT_PRECISION : 0, 0, 10, " metres");
    if (scene->precision > 0 && scene->precision < 1e-4)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "quantize must be 0, or at least 0.0001 metres");
    scene->colored_materials = CHOICE(colors, false, "vertex", "material");
    scene->embed = flag_argument(fcinfo, ARG_embed, format->begin != NULL);

    /* The XML formats have nowhere but a node for attributes. */
    bool only_nodes = format->takes & TAKES(group_by) && format->begin != glb_writer;
    bool has_attributes = !PG_ARGISNULL(ARG_attributes);
    export->grouping = format->begin == glb_writer
                           ? CHOICE(group_by, GROUP_CHUNK, "material", "feature", "chunk", "object")
                           : CHOICE(group_by, only_nodes && has_attributes, "material", "feature");
    scene->by_feature = export->grouping == GROUP_FEATURE || export->grouping == GROUP_OBJECT;
    if (has_attributes && (export->identify == IDENTIFY_NONE || (only_nodes && !scene->by_feature)))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "attributes cannot be exported with %s",
                    export->identify == IDENTIFY_NONE ? "identify => 'none'" : "group_by => 'material'");
    if (only_nodes && !scene->by_feature)
        export->identify = IDENTIFY_NONE;
    export->needs_names = scene->by_feature || format->semantic;
    export->needs_symbols = format->semantic;
}

/* Levels of detail, and what else an engine wants. */
static void read_detail(Export *export, FunctionCallInfo fcinfo, const Format *format)
{
    bool own_levels = !PG_ARGISNULL(ARG_lods), grouped = !format->begin || export->grouping != GROUP_MATERIAL;
    require_if_given(fcinfo, ARG_levels, !own_levels, "with lods");
    require_if_given(fcinfo, ARG_levels, grouped, "with group_by => 'material'");
    require_if_given(fcinfo, ARG_collision, grouped, "with group_by => 'material'");
    require_if_given(fcinfo, ARG_chunk_size, export->grouping == GROUP_CHUNK, "without group_by => 'chunk'");
    export->coarse_levels = (int)number_argument(
        fcinfo, ARG_levels, format->begin || own_levels ? 0 : COARSE_LEVELS, 0, COARSE_LEVELS, "");
    export->lod_error =
        number_argument(fcinfo, ARG_lod_error, own_levels ? DEFAULT_LOD_ERROR : 1, 0.001, 10000, " metres");
    export->chunk_size = (int)number_argument(fcinfo, ARG_chunk_size, DEFAULT_CHUNK, 1, MAX_CHUNK, " metres");
    export->collision = flag_argument(fcinfo, ARG_collision, false);
    export->weld = flag_argument(fcinfo, ARG_weld, false);
}

static void read_filters(Export *export, FunctionCallInfo fcinfo)
{
    export->symbols = names_argument(fcinfo, ARG_symbols);
    export->needs_symbols |= export->symbols != NULL;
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
    columns_prepare(export);
    if (export->row_attributes)
        attributes_prepare(export, export->row_attributes);
}

/* As text, which reads back as the same arguments. */
static const char *options_json(FunctionCallInfo fcinfo)
{
    Oid *types = NULL;
    get_func_signature(fcinfo->flinfo->fn_oid, &types, &(int){0});
    Bytes json = {0};
    for (Argument argument = 0; argument < ARGUMENT_COUNT; argument++) {
        if (PG_ARGISNULL(argument) || NOT_REPEATED >> argument & 1)
            continue;
        Oid output = InvalidOid;
        getTypeOutputInfo(types[argument], &output, &(bool){0});
        const char *text = types[argument] == FLOAT8OID
                               ? text_of_number(PG_GETARG_FLOAT8(argument))
                               : OidOutputFunctionCall(output, PG_GETARG_DATUM(argument));
        bytes_printf(&json, "%s\"%s\":%s", json.size ? "," : "", argument_names[argument],
                     json_quoted(utf8_of(text)));
    }
    return bytes_text(&json);
}

static void read_tiling(Export *export, FunctionCallInfo fcinfo)
{
    int usual_kb = export->scene.precision > 0 ? COMPRESSED_TILE_KB : DEFAULT_TILE_KB;
    export->tile_bytes = (size_t)number_argument(fcinfo, ARG_tile_size, usual_kb, 1, MAX_TILE_KB, " kB")
                         << 10;
    export->height_offset = number_argument(fcinfo, ARG_height_offset, 0, -1e5, 1e5, " metres");
    export->options = options_json(fcinfo);
    export->paths = names_argument(fcinfo, ARG_paths);
    if (export->paths && export->since)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "paths and since cannot be combined");

    const char *vertical_crs = optional_text_argument(fcinfo, ARG_vertical_crs);
    bool placed = export->scene.srid != 0, announce = !export->paths;
    bool on_globe = flag_argument(fcinfo, ARG_globe, placed || vertical_crs);
    require_if_given(fcinfo, ARG_vertical_crs, on_globe, "with globe => false");
    require_if_given(fcinfo, ARG_height_offset, on_globe, "off the globe; give origin a height instead");
    if (on_globe)
        heights_prepare(export, vertical_crs, announce);
    else if (PG_ARGISNULL(ARG_globe) && announce)
        ereport(NOTICE, errmsg("the generation has no CRS, so its tileset has no place on the globe"));
}

typedef struct Writing {
    const Export *export;
    Writer *writer;
    bool announced; /* the feature at hand, which waits for its first selected face */
} Writing;

static void write_portion(const Portion *portion, void *data)
{
    Writing *writing = data;
    Mesh mesh = portion_mesh(writing->export, portion);
    writing->announced &= !portion->begins;
    if (mesh.count == 0 && writing->export->symbols)
        return;
    if (!writing->announced)
        writing->writer->feature(writing->writer, &portion->feature);
    writing->announced = true;
    writing->writer->mesh(writing->writer, &mesh);
}

SQL_FUNCTION(pg3d_export)
{
    Export *export = NEW(Export);
    Scene *scene = &export->scene;
    *scene =
        (Scene){.arena = current_arena, .output = rows_begin(fcinfo), .load = load_asset, .recode = utf8_of};
    export->found = NEW(bool);
    export->project = required_text_argument(fcinfo, ARG_project, "project");
    export->since = PG_ARGISNULL(ARG_since) ? NULL : PG_GETARG_JSONB_P(ARG_since);
    const Format *format = format_argument(fcinfo);
    read_levels(export, fcinfo);
    if (format->semantic)
        delivery_prepare(export, optional_text_argument(fcinfo, ARG_vertical_crs));
    read_style(export, fcinfo, format);
    read_detail(export, fcinfo, format);
    read_filters(export, fcinfo);
    scene->origin = PG_ARGISNULL(ARG_origin) ? default_origin(export)
                                             : given_origin(PG_GETARG_DATUM(ARG_origin), scene->srid);
    scene->turned = format->begin && !format->semantic && crs_runs_west_and_south(scene->srid);
    if (format->begin == glb_writer) {
        chunks_export(export);
    } else if (format->begin) {
        Writing writing = {export, format->begin(scene)};
        selection_read(export, export->levels.items, NULL, write_portion, &writing);
        arena_switch(arena_child(current_arena));
        writing.writer->finish(writing.writer);
    } else {
        read_tiling(export, fcinfo);
        tiles_export(export);
    }
    rows_finish(scene->output);
    if (!*export->found && !export->paths)
        ereport(WARNING, errcode(ERRCODE_WARNING),
                errmsg("the export is empty: generation \"%s\" has no shapes, or none that pass the filters",
                       export->levels.items[0].name));
    return 0;
}
