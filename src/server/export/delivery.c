/* What a CityJSON export needs of the server: its CRS, several generations as one, and the closing notice. */
#include "server/export/export.h"

#include <proj_experimental.h>

#include "mb/pg_wchar.h"
#include "utils/datum.h"

#include "formats/cityjson/writer.h"
#include "server/pg/crs.h"
#include "server/pg/mesh_type.h"
#include "server/pg/query.h"

/* (mesh, level) */
SQL_FUNCTION(pg3d_mesh_at_level)
{
    int srid = 0;
    Mesh mesh = mesh_of_datum(PG_GETARG_DATUM(0), &srid);
    const Semantics *given = NULL;
    each_face_from (face, &mesh, 0) {
        if (face > mesh.faces && face->meaning == given) {
            face->meaning = face[-1].meaning;
            continue;
        }
        given = face->meaning;
        Semantics *meaning = face_edit_meaning(face);
        CityObject object = meaning->object ? *meaning->object : (CityObject){0};
        object.lod = text_printf("%s%c%d", object.lod ? object.lod : "", LEVEL_MARK, PG_GETARG_INT32(1));
        meaning->object = COPY(CityObject, &object, 1);
    }
    return datumCopy(datum_of_mesh(&mesh, srid, true), false, -1);
}

static const char *ranked(const Level *level)
{
    return text_printf("(SELECT id, layer, source_id, pg_catalog.row_number() OVER (PARTITION BY layer, "
                       "source_id ORDER BY id) AS n FROM %s)",
                       level->features);
}

/* The coarser generations' shapes join the finest's, as those of the row with the same layer and key. */
static void join_levels(Export *export)
{
    Level *finest = export->levels.items;
    Bytes sql = {0};
    bytes_printf(&sql,
                 "(SELECT id, parent_id, feature_id, symbol, iteration, leaf, layer, source_id, "
                 "pg3d_core.mesh_at_level(mesh, 0) AS mesh FROM %s",
                 finest->shapes);
    for (int i = 1; i < export->levels.count; i++)
        bytes_printf(
            &sql,
            " UNION ALL SELECT pg3d_core.id_at_level(f.id, %1$d, s.id), NULL, f.id, s.symbol, s.iteration, "
            "s.leaf, "
            "s.layer, f.source_id, pg3d_core.mesh_at_level(COALESCE(p.mesh, s.mesh), %1$d) FROM %2$s s "
            "LEFT JOIN pg3d_core.mesh_rows(CASE WHEN s.source_id IS NULL THEN s.mesh END) p ON true "
            "LEFT JOIN %3$s own ON own.id" IS "s.feature_id JOIN %4$s f ON f.layer" IS "s.layer "
            "AND f.source_id" IS "COALESCE(s.source_id, p.source_id) AND f.n" IS "COALESCE(own.n, 1)",
            i, finest[i].shapes, ranked(&finest[i]), ranked(finest));
    bytes_u8(&sql, ')');
    finest->shapes = bytes_text(&sql);
    export->levels.count = 1;
}

/* Under one code if EPSG has one for the two together. */
static void name_heights(Delivery *delivery, const PJ *horizontal, const PJ *vertical)
{
    const char *authority = proj_get_id_auth_name(vertical, 0), *code = proj_get_id_code(vertical, 0);
    if (proj_get_id_code(horizontal, 0))
        delivery->authority = proj_get_id_auth_name(horizontal, 0),
        delivery->code = proj_get_id_code(horizontal, 0);
    if (authority && code)
        delivery->vertical = text_printf("https://www.opengis.net/def/crs/%s/0/%s", authority, code);
    PJ *both = proj_create_compound_crs(proj_context(), "", (PJ *)horizontal, (PJ *)vertical);
    int *confidence = NULL;
    PJ_OBJ_LIST *found = both ? proj_identify(proj_context(), both, "EPSG", NULL, &confidence) : NULL;
    PJ *known = found && proj_list_get_count(found) && confidence[0] >= 70
                    ? proj_list_get(proj_context(), found, 0)
                    : NULL;
    char known_code[16] = "";
    if (known && proj_get_id_code(known, 0))
        strlcpy(known_code, proj_get_id_code(known, 0), sizeof known_code);
    proj_destroy(known);
    proj_int_list_destroy(confidence);
    proj_list_destroy(found);
    proj_destroy(both);
    if (*known_code)
        delivery->authority = "EPSG", delivery->code = text_keep(known_code), delivery->vertical = NULL;
}

static void announce(const Delivery *delivery)
{
    const char *name = delivery->first_not_solid;
    if (delivery->not_solid)
        ereport(
            NOTICE,
            errmsg("%lld of %lld buildings, bridges and tunnels %s no valid solid, and went out as surfaces",
                   (long long)delivery->not_solid, (long long)delivery->bodies,
                   delivery->not_solid == 1 ? "is" : "are"),
            errdetail("The first is \"%s\": %s.", pg_any_to_server(name, (int)strlen(name), PG_UTF8),
                      delivery->reason));
}

void delivery_prepare(Export *export, const char *vertical_crs)
{
    const Scene *scene = &export->scene;
    Delivery *delivery = export->delivery = NEW(Delivery);
    *delivery = (Delivery){crs_true_north, announce, .authority = scene->authority, .code = scene->code};
    Answer named = query_read("SELECT layer FROM pg3d_core.recorded_layers($1::jsonb) WHERE named",
                              JsonbToCString(NULL, &export->levels.items[0].record->root, 0));
    for (int i = 0; i < named.rows; i++)
        dictionary_set(&delivery->named_layers, text_keep(utf8_of(answer_at(named, i, 0))), delivery);
    const PJ *vertical = heights_known(export, vertical_crs);
    if (vertical && scene->srid)
        name_heights(delivery, crs_of(scene->srid)->horizontal, vertical);
}

static Writer *begin(Export *export, bool sequence)
{
    each_item (name, export->columns)
        dictionary_set(&export->delivery->wanted, text_keep(utf8_of(*name)), export);
    if (export->levels.count > 1)
        join_levels(export);
    return cityjson_writer(&export->scene, export->delivery, sequence);
}

Writer *delivery_file(Scene *scene)
{
    return begin((Export *)scene, false);
}

Writer *delivery_sequence(Scene *scene)
{
    return begin((Export *)scene, true);
}
