#include "modelling/roofs/roof.h"

#include "geometry/measure.h"
#include "geometry/planar/skeleton.h"
#include "modelling/faces/slice.h"
#include "modelling/roofs/verges.h"

enum { DOME_STEPS = 6, VAULT_STRIPS = 10 };
#define SNAP_DEGREES 22.5 /* half a step of an eight-point compass */

typedef struct Job {
    Mesh *out;
    const Roof *roof;
    const Tag *slope, *gable, *soffit;
    bool exact;
    double verge; /* of a roof with gables: how far it rises over its overhang */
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
    for (Face *face = job->out->faces + first; face < job->out->faces + job->out->count; face++) {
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

static void gable(Job *job, const Face *face)
{
    Skeleton skeleton;
    const bool *upright = roof_gable_ends(face);
    if (upright && skeleton_build(&skeleton, face, INFINITY, upright)) {
        double pitch = pitch_over(job->roof, skeleton.depth, 30);
        add_slopes(job, &skeleton, pitch, upright);
        job->verge = pitch * job->roof->overhang;
    } else {
        job->exact &= !upright;
        hip(job, face);
    }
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

/* Rings that shrink to a point over the centre, along a quarter ellipse. One step makes a pyramid. */
static void add_rings(Job *job, const Face *face, Vec3 centre, double height, int steps)
{
    const Vec3 *below = face->points;
    for (int step = 1; step <= steps; step++) {
        double angle = M_PI / 2 * step / steps, scale = step < steps ? cos(angle) : 0;
        Vec3 *above = NEW_ARRAY(Vec3, face->count),
             middle = vec3_step(centre, face->normal, height * sin(angle));
        for (int i = 0; i < face->count; i++)
            above[i] = vec3_step(middle, vec3_sub(face->points[i], centre), scale);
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

/* A cross-section that is the same all along the scope's x: heights at rising places along its y. */
typedef struct Section {
    Scope scope;
    double places[VAULT_STRIPS + 1], heights[VAULT_STRIPS + 1];
    int strips;
} Section;

static double place_of(const Section *section, Vec3 point)
{
    return vec3_dot(vec3_sub(point, section->scope.origin), section->scope.y);
}

static Vec3 lifted(const Section *section, Vec3 point)
{
    double place = place_of(section, point);
    int i = 0;
    while (i + 1 < section->strips && place > section->places[i + 1])
        i++;
    double share = (place - section->places[i]) / (section->places[i + 1] - section->places[i]);
    double height = section->heights[i] + share * (section->heights[i + 1] - section->heights[i]);
    return height < EPSILON ? point : vec3_step(point, section->scope.z, height);
}

static void add_wall(Job *job, const Face *face, const Section *section, Vec3 a, Vec3 b)
{
    Vec3 *points = NEW_ARRAY(Vec3, section->strips + 3);
    int count = 0;
    points[count++] = a, points[count++] = b;
    if (vec3_distance(points[count] = lifted(section, b), b) > 0)
        count++;
    double from = place_of(section, b), to = place_of(section, a);
    for (int k = 1; k < section->strips; k++) {
        double place = section->places[from < to ? k : section->strips - k];
        if (place > lesser(from, to) + EPSILON && place < greater(from, to) - EPSILON)
            points[count++] = lifted(section, vec3_lerp(b, a, (place - from) / (to - from)));
    }
    if (vec3_distance(points[count] = lifted(section, a), a) > 0)
        count++;
    if (count > 2)
        add_piece(job, face, points, count, job->gable);
}

static void add_strip(Job *job, const Face *face, const Section *section, const Face *strip)
{
    Vec3 *points = NEW_ARRAY(Vec3, strip->count);
    for (int i = 0; i < strip->count; i++)
        points[i] = lifted(section, strip->points[i]);
    add_piece(job, face, points, ring_end(strip, 0), job->slope);
    Face *slope = &job->out->faces[job->out->count - 1];
    slope->count = strip->count, slope->rings = strip->rings, slope->ends = strip->ends;
}

/* A shed is one strip, a gable with a direction two, and a vault many. The walls rise to meet them. */
static void sectioned(Job *job, const Face *face, int strips, double usual_degrees)
{
    Face turned = *face;
    turned.x = vec3_cross(face->normal, downhill(face, job->roof->direction));
    Section section = {.scope = face_scope(&turned), .strips = strips};
    double span = section.scope.size.y, run = strips == 1 ? span : span / 2;
    double height = run * pitch_over(job->roof, run, usual_degrees);
    const Tag *tags[VAULT_STRIPS] = {0};
    for (int i = 0; i <= strips; i++) {
        section.places[i] = span * (1 - cos(M_PI * i / strips)) / 2;
        section.heights[i] = height * (strips == 1 ? i : sin(M_PI * i / strips));
    }
    Vec3 wall = vec3_step(section.scope.origin, section.scope.y, job->roof->overhang);
    job->verge = vec3_distance(lifted(&section, wall), wall);
    Mesh flat = {0};
    slice_at(&flat, face, &section.scope, AXIS_Y, section.places + 1, tags, strips);
    each_face (strip, &flat)
        add_strip(job, face, &section, strip);
    each_edge (a, b, face)
        add_wall(job, face, &section, face->points[a], face->points[b]);
}

static void cover(Job *job, const Face *face)
{
    const Roof *roof = job->roof;
    if (roof->degrees < EPSILON || roof->height < EPSILON) {
        add_flat(job, face);
        return;
    }
    switch (roof->form) {
    case ROOF_HIP: hip(job, face); break;
    case ROOF_GABLE: isnan(roof->direction) ? gable(job, face) : sectioned(job, face, 2, 30); break;
    case ROOF_SHED: sectioned(job, face, 1, 15); break;
    case ROOF_PYRAMID: peak(job, face, 1, 30); break;
    case ROOF_MANSARD: mansard(job, face); break;
    case ROOF_DOME: peak(job, face, DOME_STEPS, 45); break;
    case ROOF_VAULT: sectioned(job, face, VAULT_STRIPS, 45); break;
    }
}

/* Replaces the polygons from `first` on, unless it fails. */
static bool set_back_gables(Job *job, int first, Overhang overhang, const char *rule)
{
    Mesh slopes = {0};
    for (int i = first; i < job->out->count; i++)
        if (job->out->faces[i].tags == job->slope)
            mesh_add(&slopes, &job->out->faces[i]);
    Tagger tagger = TAGGER(job->soffit, rule, "Verge");
    overhang.slopes = &slopes, overhang.thickness = job->verge;
    overhang.gable = job->gable, overhang.soffit = job->soffit,
    overhang.verge = tagger_give(&tagger, "Verge");
    Mesh closed = {0};
    if (!add_overhanging(&closed, &overhang))
        return false;
    job->out->count = first;
    mesh_append(job->out, &closed);
    return true;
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
    Job job = {out, roof, tagger_give(&tagger, "Slope"), tagger_give(&tagger, "Gable"), NULL, true};
    Mesh eaves = mesh_of(face), soffits = {0};
    Skeleton outward;
    if (roof->overhang > 2 * EPSILON && (job.exact = skeleton_build(&outward, face, -roof->overhang, NULL))) {
        eaves = (Mesh){0};
        job.soffit = tagger_give(&tagger, "Soffit");
        skeleton_raise(&outward, 0, &soffits, &eaves);
    }
    int first = out->count;
    each_face (eave, &eaves)
        cover(&job, eave);
    if (soffits.count && job.verge > 1000 * EPSILON) {
        if (set_back_gables(&job, first, (Overhang){.plan = face, .eaves = &eaves, .bands = &soffits}, rule))
            return job.exact;
        job.exact = false;
    }
    each_face (soffit, &soffits) {
        Face *added = mesh_add(out, soffit);
        added->tags = job.soffit, added->index = face->index;
    }
    return job.exact;
}
