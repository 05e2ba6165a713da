/* Chooses the CRS that a city is built in. */
#include "server/pg/crs.h"

#include <geodesic.h>

#define MAX_DISTORTION 0.01

static const char srid_hint[] = "Name a projected CRS in metres, as in srid => 32629.";

typedef struct Trial {
    int from, candidate;
    Bounds extent;
    bool is_true;
} Trial;

/* Whether a metre on the grid is a metre on the ground, both ways, and the grid is no mirror image. */
static bool is_true_at(int srid, Vec3 point, double tolerance)
{
    enum { STEP = 10 };
    struct geod_geodesic earth;
    geod_init(&earth, 6378137, 1 / 298.257223563);
    Vec3 p[] = {point, {point.x + STEP, point.y, 0}, {point.x, point.y + STEP, 0}};
    crs_transform(p, 3, srid, WGS84);
    double metres[2], azimuth[2];
    for (int i = 0; i < 2; i++)
        geod_inverse(&earth, p[0].y, p[0].x, p[i + 1].y, p[i + 1].x, &metres[i], &azimuth[i], NULL);
    return fabs(metres[0] / STEP - 1) <= tolerance && fabs(metres[1] / STEP - 1) <= tolerance &&
           fabs(remainder(azimuth[0] - azimuth[1] - 90, 360)) <= to_degrees(2 * tolerance);
}

static void try_crs(void *argument)
{
    Trial *trial = argument;
    Vec3 low = trial->extent.low, size = vec3_sub(trial->extent.high, low);
    int reach = vec3_length(size) * crs_of(trial->from)->metres_per_unit < 1000 ? 0 : 1;
    for (int i = -reach; i <= reach; i++)
        for (int j = -reach; j <= reach; j++) {
            Vec3 point = {low.x + size.x * (i + 1) / 2, low.y + size.y * (j + 1) / 2, 0};
            crs_transform(&point, 1, trial->from, trial->candidate);
            if (!is_true_at(trial->candidate, point, MAX_DISTORTION))
                return;
        }
    trial->is_true = true;
}

static bool is_true(int candidate, int from, Bounds extent)
{
    Trial trial = {from, candidate, extent, false};
    Failure failure;
    return attempt(try_crs, &trial, &failure) && trial.is_true;
}

/* It is asked of each row, so it goes by cells, with room for what a cell and the choice's samples leave out.
 */
void crs_require_true(int srid, Vec3 point)
{
    enum { CELL = 5000 };
    static int last_srid;
    static Vec3 last_cell;
    Vec3 cell = {rint(point.x / CELL) * CELL, rint(point.y / CELL) * CELL, 0};
    if (srid == 0 || (srid == last_srid && cell.x == last_cell.x && cell.y == last_cell.y))
        return;
    if (!is_true_at(srid, cell, 1.2 * MAX_DISTORTION))
        refuse(FAULT_VALUE, "it lies where the city's CRS, SRID %d, is not true within 1%%", srid);
    last_srid = srid, last_cell = cell;
}

static bool is_in_metres(int srid)
{
    const Crs *crs = crs_of(srid);
    if (crs->geographic || crs->metres_per_unit != 1)
        return false;
    static int last_checked; /* PROJ takes long to say */
    if (srid == last_checked)
        return true;
    const char *text = proj_as_proj_string(proj_context(), crs->horizontal, PJ_PROJ_5, NULL);
    if (text && (strstr(text, "+proj=webmerc") || strstr(text, "+proj=merc +a=6378137 +b=6378137")))
        return false;
    last_checked = srid;
    return true;
}

void crs_require_metres(int srid)
{
    if (srid < 0 || (srid > 0 && !is_in_metres(srid)))
        raise_with_hint(
            ERRCODE_INVALID_PARAMETER_VALUE, srid_hint,
            "srid %d is not in true metres: degrees, feet and Web Mercator would distort the city", srid);
}

static int zone_of(Vec3 place)
{
    if (place.y > 84 || place.y < -80)
        return place.y > 0 ? 32661 : 32761;
    int zone = (int)floor((remainder(place.x, 360) + 180) / 6) % 60 + 1;
    return (place.y >= 0 ? 32600 : 32700) + zone;
}

int crs_choose(int srid, Bounds extent, int preferred)
{
    bool empty = bounds_empty(extent);
    if (preferred > 0 && (empty || srid == 0 || is_true(preferred, srid, extent)))
        return preferred;
    if (srid == 0) {
        /* A drawing in metres may lie near its origin too, but is more than a metre across. */
        Bounds globe = {{-180, -90, 0}, {360, 90, 0}};
        if (!empty && bounds_meet(globe, extent) && extent.high.x - extent.low.x < 1 &&
            extent.high.y - extent.low.y < 1 && (extent.low.x != 0 || extent.low.y != 0))
            raise_with_hint(
                ERRCODE_INVALID_PARAMETER_VALUE,
                "Give it its SRID with ST_SetSRID or UpdateGeometrySRID. If it is in metres, pass srid => 0.",
                "the geometry has no SRID and looks like degrees");
        return 0;
    }
    if (is_in_metres(srid) && (empty || is_true(srid, srid, extent)))
        return srid;
    if (empty)
        return 0;
    Vec3 centre = vec3_lerp(extent.low, extent.high, 0.5);
    crs_transform(&centre, 1, srid, WGS84);
    int zone = zone_of(centre);
    if (!is_true(zone, srid, extent))
        raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE, srid_hint,
                        "no CRS is chosen: the data, from (%g %g) to (%g %g), is too wide for one UTM zone "
                        "to be true within 1%%",
                        extent.low.x, extent.low.y, extent.high.x, extent.high.y);
    return zone;
}
