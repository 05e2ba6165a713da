/* What a city's z is measured from, and so where it stands on the globe. */
#include "server/export/export.h"

#include <proj_experimental.h>

#include "formats/scene/globe.h"
#include "server/pg/crs.h"
#include "server/pg/query.h"

#define SEA_LEVEL "EPSG:5773" /* EGM96 */
#define ELLIPSOID "ellipsoid"

typedef struct Reference {
    int srid;
    const char *name;
    PJ *lift; /* to heights above the ellipsoid, or NULL if they are that already */
    double metres_per_unit, offset;
    PJ *compound; /* what it lifts from */
    Vec3 place;   /* the city's, in degrees */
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

/* What the elevated rows' own CRS says, or else `otherwise`, which may be NULL. NULL for the ellipsoid. */
static PJ *default_vertical(const Export *export, bool announce, const char *otherwise)
{
    Answer elevated = query_read(text_printf("SELECT DISTINCT srid FROM %s WHERE elevated ORDER BY srid",
                                             export->levels.items[0].features),
                                 NULL);
    for (int i = 0; elevated.rows && i <= elevated.rows; i++) {
        const char *own = answer_at(elevated, i, 0);
        const Crs *crs = crs_of(own ? (int)strtol(own, NULL, 10) : export->scene.srid);
        if (crs->horizontal && proj_get_type(crs->horizontal) == PJ_TYPE_GEOGRAPHIC_3D_CRS)
            return NULL;
        if (crs->vertical)
            return crs->vertical;
    }
    if (elevated.rows == 0 && announce)
        ereport(NOTICE,
                errmsg("the city has no heights from ground or source Z, so it sits on the ellipsoid"),
                errhint("Show it without terrain, or place it on a ground table."));
    return elevated.rows && otherwise ? named_vertical(otherwise) : NULL;
}

const PJ *heights_known(const Export *export, const char *vertical_crs)
{
    return vertical_crs ? named_vertical(vertical_crs) : default_vertical(export, false, NULL);
}

static void destroy_factory(void *factory)
{
    proj_operation_factory_context_destroy(factory);
}

static void destroy_list(void *list)
{
    proj_list_destroy(list);
}

/* The file that the best way to the ellipsoid at that place would read, or NULL. */
static const char *missing_grid(const Reference *reference)
{
    PJ_CONTEXT *context = proj_context();
    PJ_OPERATION_FACTORY_CONTEXT *factory =
        arena_own(proj_create_operation_factory_context(context, NULL), destroy_factory);
    Vec3 at = reference->place;
    proj_operation_factory_context_set_area_of_interest(context, factory, at.x - 0.001, at.y - 0.001,
                                                        at.x + 0.001, at.y + 0.001);
    proj_operation_factory_context_set_grid_availability_use(context, factory,
                                                             PROJ_GRID_AVAILABILITY_IGNORED);
    PJ_OBJ_LIST *ways =
        arena_own(proj_create_operations(context, reference->compound, crs_by_code("EPSG:4979"), factory),
                  destroy_list);
    for (int i = 0; ways && i < proj_list_get_count(ways); i++) {
        PJ *way = owned(proj_list_get(context, ways, i));
        for (int j = 0; j < proj_coordoperation_get_grid_used_count(context, way); j++) {
            const char *file = NULL;
            int present = 0;
            if (proj_coordoperation_get_grid_used(context, way, j, &file, NULL, NULL, NULL, NULL, NULL,
                                                  &present) &&
                !present)
                return file;
        }
    }
    return NULL;
}

static void refuse_lift(const Reference *reference)
{
    const char *grid = missing_grid(reference);
    if (grid)
        raise_with_hint(
            ERRCODE_INVALID_PARAMETER_VALUE,
            "Install it in PROJ's data folder on the server, or name another CRS with vertical_crs.",
            "PROJ lacks the grid %s, which relates %s to the ellipsoid here", grid, reference->name);
    raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE, "Name another CRS with vertical_crs.",
                    "PROJ knows no grid that relates %s to the ellipsoid here", reference->name);
}

static void find_lift(Reference *reference, PJ *vertical)
{
    PJ_CONTEXT *context = proj_context();
    reference->name = text_printf("%s", proj_get_name(vertical));
    const char *direction = NULL;
    bool names_grid = proj_get_type(vertical) == PJ_TYPE_BOUND_CRS;
    PJ *plain = names_grid ? owned(proj_get_source_crs(context, vertical)) : vertical;
    proj_cs_get_axis_info(context, owned(proj_crs_get_coordinate_system(context, plain)), 0, NULL, NULL,
                          &direction, &reference->metres_per_unit, NULL, NULL, NULL);
    if (text_equal(direction, "down")) /* a city's z runs up, in metres, whatever its source's did */
        reference->metres_per_unit *= -1;
    reference->compound =
        owned(proj_create_compound_crs(context, "city", crs_by_code("EPSG:4326"), vertical));
    const char *const options[] = {"ALLOW_BALLPARK=NO", NULL}; /* that would leave heights as they are */
    reference->lift = owned(proj_create_crs_to_crs_from_pj(context, reference->compound,
                                                           crs_by_code("EPSG:4979"), NULL, options));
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
    point.z += reference->offset;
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
    *reference = (Reference){scene->srid, ELLIPSOID, .offset = export->height_offset, .place = scene->origin};
    crs_transform(&reference->place, 1, scene->srid, WGS84);
    PJ *vertical = !vertical_crs ? default_vertical(export, announce, SEA_LEVEL)
                   : pg_strcasecmp(vertical_crs, ELLIPSOID) == 0 ? NULL
                                                                 : named_vertical(vertical_crs);
    if (vertical)
        find_lift(reference, vertical);
    scene->heights = reference->name;
    scene->globe = globe_create(geodetic, reference, scene->origin);
}

bool crs_runs_west_and_south(int srid)
{
    PJ *axes = srid ? owned(proj_crs_get_coordinate_system(proj_context(), crs_of(srid)->horizontal)) : NULL;
    const char *directions[2] = {0};
    for (int i = 0; axes && i < 2; i++)
        proj_cs_get_axis_info(proj_context(), axes, i, NULL, NULL, &directions[i], NULL, NULL, NULL, NULL);
    return text_equal(directions[0], "west") && text_equal(directions[1], "south");
}
