#include "modelling/roofs/roof.h"

#include "geometry/measure.h"
#include "geometry/planar/skeleton.h"
#include "geometry/solid/specks.h"
#include "modelling/roofs/planes.h"
#include "modelling/roofs/verges.h"

enum { DOME_STEPS = 6, VAULT_STRIPS = MOST_PLANES };
#define SNAP_DEGREES 22.5 /* half a step of an eight-point compass */
#define HALF_HIP 0.4      /* the share of a gable's height that a half-hip takes */

/* Each ring of an onion dome: its width and its height, as shares of the plan's and the dome's. */
static const Vec2 onion[] = {{1.2, 0.09},  {1.28, 0.2},  {1.2, 0.32},  {0.92, 0.44},
                             {0.52, 0.56}, {0.24, 0.68}, {0.08, 0.82}, {0, 1}};

typedef struct Job {
    Mesh *out;
    const Roof *roof;
    const Tag *slope, *gable, *soffit, *verge;
    bool exact;
    double rise; /* of a roof with gables, over its overhang */
} Job;

/* The rise for each metre of a slope that has `run` metres to climb in. */
static double pitch_over(const Roof *roof, double run, double usual_degrees)
{
    if (isnan(roof->degrees) && isnan(roof->height))
        return tan(to_radians(usual_degrees));
    return fmin(tan(to_radians(roof->degrees)), roof->height / greater(run, EPSILON));
}

static void add_flat(Job *job, const Face *face)
{
    mesh_add(job->out, face)->tags = job->slope;
}

/* If there is none, the polygon stays as a flat Slope. */
static bool skeleton_or_flat(Job *job, Skeleton *skeleton, const Face *face, double reach)
{
    if (skeleton_build(skeleton, face, reach, NULL))
        return true;
    add_flat(job, face);
    job->exact = false;
    return false;
}

/* Returns the polygons at which the slopes stopped. */
static Mesh add_slopes(Job *job, const Skeleton *skeleton, double pitch, const bool *upright)
{
    Mesh fronts = {0};
    int first = job->out->count;
    skeleton_raise(skeleton, pitch, job->out, &fronts);
    each_face_from (face, job->out, first) {
        face->tags = upright && upright[face->index] ? job->gable : job->slope;
        face->index = skeleton->face->index;
    }
    return fronts;
}

/* Carries polygons further up. */
static Mesh add_tier(Job *job, const Mesh *floors, double reach, double pitch)
{
    Mesh above = {0};
    each_face (floor, floors) {
        Skeleton skeleton;
        if (skeleton_or_flat(job, &skeleton, floor, reach)) {
            Mesh fronts = add_slopes(job, &skeleton, pitch, NULL);
            mesh_append(&above, &fronts);
        }
    }
    return above;
}

static void hip(Job *job, const Face *face)
{
    Skeleton skeleton;
    if (skeleton_or_flat(job, &skeleton, face, INFINITY))
        add_slopes(job, &skeleton, pitch_over(job->roof, skeleton.depth, 30), NULL);
}

static void mansard(Job *job, const Face *face)
{
    const Roof *roof = job->roof;
    Skeleton whole;
    if (!skeleton_or_flat(job, &whole, face, INFINITY))
        return;
    bool by_height = isnan(roof->degrees) && !isnan(roof->height);
    double knee = fmin(isnan(roof->knee) && isnan(roof->height) ? 2.5 : roof->knee, roof->height * 0.75);
    double reach = knee / tan(to_radians(isnan(roof->degrees) ? 70 : roof->degrees));
    reach = by_height ? lesser(reach, whole.depth / 2) : reach;
    double upper = (roof->height - knee) / greater(whole.depth - reach, EPSILON);
    upper = by_height ? upper : fmin(upper, tan(to_radians(roof->upper_degrees)));
    Mesh floors = mesh_of(face);
    if (reach > 2 * EPSILON)
        floors = add_tier(job, &floors, reach, knee / reach);
    add_tier(job, &floors, INFINITY, upper);
}

/* How far the centre is from the nearest edge's line: 0 or less unless it can see all the outline. */
static double clearance(const Face *face, Vec3 centre)
{
    double least = face->rings > 1 ? 0 : INFINITY;
    each_edge (a, b, face) {
        Vec3 way = vec3_unit(vec3_sub(face->points[b], face->points[a]), face->x);
        least = lesser(least, vec3_dot(vec3_cross(way, vec3_sub(centre, face->points[a])), face->normal));
    }
    return least;
}

static void add_piece(Job *job, const Face *parent, const Vec3 *points, int count, const Tag *tags)
{
    Face piece = face_offshoot(parent, points, count);
    mesh_add(job->out, &piece)->tags = tags;
}

/* Rings that shrink to a point over the centre, as an onion or along a quarter ellipse. One step makes a
 * pyramid. */
static void add_rings(Job *job, const Face *face, Vec3 centre, double height, int steps)
{
    const Vec3 *below = face->points;
    for (int step = 1; step <= steps; step++) {
        double angle = M_PI / 2 * step / steps;
        Vec2 ring = job->roof->form == ROOF_ONION ? onion[step - 1]
                                                  : (Vec2){step < steps ? cos(angle) : 0, sin(angle)};
        Vec3 *above = NEW_ARRAY(Vec3, face->count), middle = vec3_step(centre, face->normal, height * ring.y);
        for (int i = 0; i < face->count; i++)
            above[i] = vec3_step(middle, vec3_sub(face->points[i], centre), ring.x);
        each_edge (a, b, face)
            add_piece(job, face, COPY(Vec3, ((Vec3[]){below[a], below[b], above[b], above[a]}), 4),
                      step < steps ? 4 : 3, job->slope);
        below = above;
    }
}

/* An outline that cannot be seen whole from its centre has no one peak: its skeleton's ridges serve. */
static void peak(Job *job, const Face *face, int steps, double usual_degrees)
{
    Vec3 centre = face_centre(face);
    double run = clearance(face, centre);
    if (run > face_area(face) / face_length(face) / 2) {
        add_rings(job, face, centre, run * pitch_over(job->roof, run, usual_degrees), steps);
        return;
    }
    Skeleton whole;
    if (!skeleton_or_flat(job, &whole, face, INFINITY))
        return;
    double pitch = pitch_over(job->roof, whole.depth, usual_degrees);
    Mesh floors = mesh_of(face);
    for (int step = 1; step <= steps; step++) {
        double from = M_PI / 2 * (step - 1) / steps, to = M_PI / 2 * step / steps;
        floors = add_tier(job, &floors, step < steps ? whole.depth * (cos(from) - cos(to)) : INFINITY,
                          pitch * (sin(to) - sin(from)) / (cos(from) - cos(to)));
    }
}

/* Straight out of the longest edge that faces about that way; of the longest of all if none is given. */
static Vec3 downhill(const Face *face, double direction)
{
    Vec3 wanted = {sin(to_radians(direction)), cos(to_radians(direction)), 0};
    wanted = vec3_unit(vec3_step(wanted, face->normal, -vec3_dot(wanted, face->normal)), face->x);
    Vec3 best = wanted;
    double longest = sqrt(face_area(face)) / 10 * !isnan(direction);
    each_edge (a, b, face) {
        Vec3 across = vec3_cross(vec3_sub(face->points[b], face->points[a]), face->normal);
        double length = vec3_length(across);
        if (length > longest + EPSILON &&
            (isnan(direction) || vec3_dot(across, wanted) > length * cos(to_radians(SNAP_DEGREES))))
            longest = length, best = vec3_scale(across, 1 / length);
    }
    return best;
}

/* The box whose x runs along the ridge, and whose y up the slope that faces the roof's direction. */
static Scope ridge_scope(const Job *job, const Face *face)
{
    Face turned = *face;
    turned.x = vec3_cross(face->normal, downhill(face, job->roof->direction));
    return face_scope(&turned);
}

static void add_strips(Planes *planes, RoofForm form, double height)
{
    double span = planes->scope.size.y;
    Vec2 section[VAULT_STRIPS + 1] = {{0, 0}, {span / 2, height}, {span, 0}};
    int strips = 2;
    if (form == ROOF_SHED) {
        strips = 1, section[1].x = span;
    } else if (form == ROOF_GAMBREL) {
        strips = 4, section[2] = section[1], section[4].x = span;
        section[1] = (Vec2){0.15 * span, 0.6 * height}, section[3] = (Vec2){0.85 * span, 0.6 * height};
    } else if (form == ROOF_VAULT) {
        strips = VAULT_STRIPS;
        for (int i = 0; i <= strips; i++)
            section[i] = (Vec2){span * (1 - cos(M_PI * i / strips)) / 2, height * sin(M_PI * i / strips)};
    }
    for (int i = 0; i < strips; i++)
        planes_add_strip(planes, section[i], section[i + 1]);
}

/* A roof with one straight ridge, or a shed. */
static void ridged(Job *job, const Face *face, double usual_degrees)
{
    RoofForm form = job->roof->form;
    Planes planes = {ridge_scope(job, face)};
    Vec3 size = planes.scope.size;
    double run = form == ROOF_SHED ? size.y : size.y / 2, pitch = pitch_over(job->roof, run, usual_degrees);
    add_strips(&planes, form, run * pitch);
    Vec3 wall = vec3_step(planes.scope.origin, planes.scope.y, job->roof->overhang);
    job->rise = planes_height(&planes, wall);
    if (form == ROOF_HIP || form == ROOF_HALF_HIP) {
        /* On a short plan the ends are steeper, so that a ridge is left. */
        double share = form == ROOF_HIP ? 1 : HALF_HIP, inward = lesser(share * run, size.x / 3);
        planes_add_ends(&planes, (1 - share) * run * pitch, share * run * pitch / inward);
    }
    planes_cover(job->out, face, &planes, job->slope, job->gable);
}

/* Whether its ridge is to run the way that the skeleton's would not. */
static bool is_turned(const Job *job, const Face *face)
{
    if (isnan(job->roof->direction))
        return false;
    Vec3 size = ridge_scope(job, face).size;
    return size.x < size.y * 1.05;
}

/* Whether it is one wing between two long walls, with an end that `upright` misses for its bays or bends. */
static bool lacks_an_end(const Job *job, const Face *face, const bool *upright)
{
    if (face->count <= 4 || face->rings > 1)
        return false;
    Scope box = ridge_scope(job, face);
    double sides[2] = {0}, ends = 0;
    each_edge (a, b, face) {
        Vec3 from = scope_to_local(&box, face->points[a]), to = scope_to_local(&box, face->points[b]);
        sides[0] += greater(from.y, to.y) < KINK ? fabs(to.x - from.x) : 0;
        sides[1] += lesser(from.y, to.y) > box.size.y - KINK ? fabs(to.x - from.x) : 0;
        ends += upright && upright[a] ? fabs(to.y - from.y) : 0;
    }
    return lesser(sides[0], sides[1]) > 0.7 * box.size.x && box.size.x > 0.8 * box.size.y &&
           ends < 1.8 * box.size.y && face_area(face) > 0.85 * box.size.x * box.size.y;
}

static void gable(Job *job, const Face *face)
{
    Skeleton skeleton;
    const bool *upright = roof_gable_ends(face);
    if (lacks_an_end(job, face, upright)) {
        ridged(job, face, 30);
    } else if (upright && skeleton_build(&skeleton, face, INFINITY, upright)) {
        double pitch = pitch_over(job->roof, skeleton.depth, 30);
        add_slopes(job, &skeleton, pitch, upright);
        job->rise = pitch * job->roof->overhang;
    } else {
        job->exact &= !upright;
        hip(job, face);
    }
}

static void cover(Job *job, const Face *face)
{
    const Roof *roof = job->roof;
    if (roof->degrees < EPSILON || roof->height < EPSILON) {
        add_flat(job, face);
        return;
    }
    switch (roof->form) {
    case ROOF_HIP: is_turned(job, face) ? ridged(job, face, 30) : hip(job, face); break;
    case ROOF_GABLE: isnan(roof->direction) ? gable(job, face) : ridged(job, face, 30); break;
    case ROOF_SHED: ridged(job, face, 15); break;
    case ROOF_HALF_HIP: ridged(job, face, 30); break;
    case ROOF_PYRAMID: peak(job, face, 1, 30); break;
    case ROOF_MANSARD: mansard(job, face); break;
    case ROOF_DOME: peak(job, face, DOME_STEPS, 45); break;
    case ROOF_ONION: peak(job, face, COUNT_OF(onion), 70); break;
    case ROOF_GAMBREL:
    case ROOF_VAULT: ridged(job, face, 45); break;
    }
}

/* Replaces the polygons so far, unless it fails. */
static bool set_back_gables(Job *job, Overhang overhang)
{
    Mesh slopes = {0}, closed = {0};
    each_face (face, job->out)
        if (face->tags == job->slope)
            mesh_add(&slopes, face);
    overhang.slopes = &slopes, overhang.thickness = job->rise;
    overhang.gable = job->gable, overhang.soffit = job->soffit, overhang.verge = job->verge;
    if (!add_overhanging(&closed, &overhang))
        return false;
    *job->out = closed;
    return true;
}

static void cover_with_overhang(Job *job, const Face *face)
{
    double overhang = job->roof->overhang;
    Mesh eaves = mesh_of(face), soffits = {0};
    Skeleton outward;
    if (overhang > 2 * EPSILON && (job->exact = skeleton_build(&outward, face, -overhang, NULL))) {
        eaves = (Mesh){0};
        skeleton_raise(&outward, 0, &soffits, &eaves);
    }
    each_face (eave, &eaves)
        cover(job, eave);
    if (soffits.count && job->rise > 1000 * EPSILON) {
        if (set_back_gables(job, (Overhang){.plan = face, .eaves = &eaves, .bands = &soffits}))
            return;
        job->exact = false;
    }
    each_face (soffit, &soffits) {
        Face *added = mesh_add(job->out, soffit);
        added->tags = job->soffit, added->index = face->index;
    }
}

static void check_angle(double degrees)
{
    if (degrees < 0 || degrees > 89.9)
        refuse(FAULT_VALUE, "a roof's angle must be from 0 to 89.9 degrees, not %g", degrees);
}

static void check_length(const char *name, double metres)
{
    if (metres < 0 || metres > 1e6)
        refuse(FAULT_VALUE, "a roof's %s must be from 0 to 1,000,000 m, not %g", name, metres);
}

bool roof_build(Mesh *out, const Face *face, const Roof *roof, const char *rule)
{
    if (face->form != FORM_POLYGON)
        refuse(FAULT_VALUE, "a roof needs a polygon, not a line, point or model");
    check_angle(roof->degrees);
    check_angle(roof->upper_degrees);
    check_length("height", roof->height);
    check_length("overhang", roof->overhang);
    check_length("knee", roof->knee);

    Tagger tagger = TAGGER(face->tags, rule, "Slope", "Gable", "Soffit");
    Mesh made = {0};
    Job job = {&made, roof, tagger_give(&tagger, "Slope"), tagger_give(&tagger, "Gable"), .exact = true};
    job.soffit = tagger_give(&tagger, "Soffit");
    tagger = TAGGER(job.soffit, rule, "Verge");
    job.verge = tagger_give(&tagger, "Verge");

    /* The work takes many times the roof's own memory, and one shape may hold a whole layer's roofs. */
    Arena *aside = arena_child(current_arena), *outer = arena_switch(aside);
    aside->limit = outer->limit;
    cover_with_overhang(&job, face);
    collapse_specks(&made);
    arena_switch(outer);
    mesh_adopt(out, &made, face);
    arena_empty(aside);
    return job.exact;
}
