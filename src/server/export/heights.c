/* What a city's z is measured from, and so where it stands on the globe. */
#include "server/export/export.h"

#include <proj_experimental.h>

#include "formats/scene/globe.h"
#include "server/pg/crs.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"

#define SEA_LEVEL "EPSG:5773" /* EGM96 */
#define ELLIPSOID "ellipsoid"

typedef struct Reference {
    int srid;
    const char *name;
    PJ *lift; /* to heights above the ellipsoid, or NULL if they are that already */
    double metres_per_unit;
} Reference;

static void destroy(void *object)
{
    proj_destroy(object);
}

static PJ *owned(PJ *object)
{
    return arena_own(object, destroy);
}

/* Only by its code: a PROJ string could name any file as its grid. NULL if there is none. */
static PJ *crs_by_code(const char *name)
{
    const char *colon = strchr(name, ':');
    const char *authority = colon ? text_copy(name, colon - name) : "EPSG";
    return owned(proj_create_from_database(proj_context(), authority, colon ? colon + 1 : name,
                                           PJ_CATEGORY_CRS, false, NULL));
}

static PJ *vertical_part(PJ *crs)
{
    if (crs && proj_get_type(crs) == PJ_TYPE_COMPOUND_CRS)
        crs = owned(proj_crs_get_sub_crs(proj_context(), crs, 1));
    return crs && proj_get_type(crs) == PJ_TYPE_VERTICAL_CRS ? crs : NULL;
}

static PJ *named_vertical(const char *name)
{
    PJ *vertical = vertical_part(crs_by_code(name));
    if (!vertical)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE,
                    "vertical_crs must be '" ELLIPSOID "' or the code of a vertical CRS, such as '" SEA_LEVEL
                    "', not '%s'",
                    name);
    return vertical;
}

/* What the elevated rows' own CRS says, or else sea level. NULL for the ellipsoid. */
static PJ *default_vertical(const Export *export, bool announce)
{
    Answer elevated = query_read(
        text_printf("SELECT srid, auth_name || ':' || auth_srid FROM (SELECT DISTINCT srid FROM %s WHERE "
                    "elevated) f LEFT JOIN %s.spatial_ref_sys USING (srid) ORDER BY srid",
                    export->levels.items[0].features, postgis()->schema),
        NULL);
    for (int i = 0; i <= elevated.rows; i++) {
        const Scene *scene = &export->scene;
        const char *own = scene->authority ? text_printf("%s:%s", scene->authority, scene->code) : NULL;
        const char *code = i < elevated.rows ? answer_at(elevated, i, 1) : own;
        PJ *crs = code && elevated.rows ? crs_by_code(code) : NULL;
        if (crs && proj_get_type(crs) == PJ_TYPE_GEOGRAPHIC_3D_CRS)
            return NULL;
        if (vertical_part(crs))
            return vertical_part(crs);
    }
    if (elevated.rows == 0 && announce)
        ereport(NOTICE,
                errmsg("the city has no heights from ground or source Z, so it sits on the ellipsoid"),
                errhint("Show it without terrain, or place it on a ground table."));
    return elevated.rows ? named_vertical(SEA_LEVEL) : NULL;
}

static void refuse_lift(const Reference *reference)
{
    raise_with_hint(
        ERRCODE_INVALID_PARAMETER_VALUE,
        "Install its grid in PROJ's data folder on the server, or name another with vertical_crs.",
        "PROJ has no grid that relates %s to the ellipsoid here", reference->name);
}

static void find_lift(Reference *reference, PJ *vertical)
{
    PJ_CONTEXT *context = proj_context();
    reference->name = text_printf("%s", proj_get_name(vertical));
    const char *direction = NULL;
    proj_cs_get_axis_info(context, owned(proj_crs_get_coordinate_system(context, vertical)), 0, NULL, NULL,
                          &direction, &reference->metres_per_unit, NULL, NULL, NULL);
    if (text_equal(direction, "down")) /* a city's z runs up, in metres, whatever its source's did */
        reference->metres_per_unit *= -1;
    PJ *compound = owned(proj_create_compound_crs(context, "city", crs_by_code("EPSG:4326"), vertical));
    const char *const options[] = {"ALLOW_BALLPARK=NO", NULL}; /* that would leave heights as they are */
    reference->lift =
        owned(proj_create_crs_to_crs_from_pj(context, compound, crs_by_code("EPSG:4979"), NULL, options));
    if (!reference->lift)
        refuse_lift(reference);
}

static Vec3 geodetic(void *data, Vec3 point)
{
    const Reference *reference = data;
    crs_transform(&point, 1, reference->srid, WGS84);
    if (reference->lift) {
        PJ_COORD place = proj_coord(point.y, point.x, point.z / reference->metres_per_unit, HUGE_VAL);
        point.z = proj_trans(reference->lift, PJ_FWD, place).xyz.z;
        if (!isfinite(point.z))
            refuse_lift(reference);
    }
    return point;
}

void heights_prepare(Export *export, const char *vertical_crs, bool announce)
{
    Scene *scene = &export->scene;
    if (scene->srid == 0)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE,
                    "generation \"%s\" has no CRS, so it has no place on the globe",
                    export->levels.items[0].name);
    Reference *reference = NEW(Reference);
    *reference = (Reference){scene->srid, ELLIPSOID};
    PJ *vertical = !vertical_crs                                 ? default_vertical(export, announce)
                   : pg_strcasecmp(vertical_crs, ELLIPSOID) == 0 ? NULL
                                                                 : named_vertical(vertical_crs);
    if (vertical)
        find_lift(reference, vertical);
    scene->heights = reference->name;
    scene->globe = globe_create(geodetic, reference, scene->origin);
}
