#include "modelling/water/water.h"

#include "modelling/water/valley.h"

#define BEHIND 0.05   /* how far beyond a shore to look for what lies there */
#define SUBMERGED 0.3 /* how far a bank reaches into the water */
#define WEIR 3.0      /* how far water falls towards other water */

typedef struct Sounding {
    Vec3 point;
    double level;
} Sounding;

static bool sound(const Other *other, void *data)
{
    Sounding *sounding = data;
    const Face *face = other->face;
    if (face->form == FORM_POLYGON && face->normal.z > 0.5 && !other->own &&
        face_covers(face, sounding->point))
        sounding->level = fmin(sounding->level, face_bounds(face).low.z);
    return false;
}

double lowest_level_at(const Others *others, Vec3 point)
{
    Sounding sounding = {point, NAN};
    others_search(others, bounds_column((Bounds){point, point}), sound, &sounding);
    return sounding.level;
}

/* Lays a face `offset` above a surface, or at that height if there is none. */
static void lay(Mesh *out, Surface *surface, const Face *face, double offset)
{
    if (surface) {
        drape(out, surface, face, offset);
        return;
    }
    Vec3 *points = COPY(Vec3, face->points, face->count);
    for (int i = 0; i < face->count; i++)
        points[i].z = offset;
    mesh_add(out, face)->points = points;
}

static Face laid_edge(Surface *surface, const Face *face, int a, int b, double offset)
{
    Face edge = face_piece(face, COPY(Vec3, ((Vec3[]){face->points[a], face->points[b]}), 2), 2);
    edge.form = FORM_LINE;
    Mesh laid = {0};
    lay(&laid, surface, &edge, offset);
    return *laid.faces;
}

/* From a line straight down to `foot`, facing to the line's left. */
static void add_wall(Mesh *out, const Face *line, double foot, const Tag *tags)
{
    Vec3 *points = NEW_ARRAY(Vec3, line->count + 2);
    memcpy(points, line->points, line->count * sizeof *points);
    foot = lesser(foot, face_bounds(line).low.z - SUBMERGED);
    for (int i = 0; i < 2; i++) {
        points[line->count + i] = line->points[i ? 0 : line->count - 1];
        points[line->count + i].z = foot;
    }
    Face wall = face_offshoot(line, points, line->count + 2);
    wall.tags = tags;
    mesh_add(out, &wall);
}

void fill_water(Mesh *out, const Face *face, const Filling *filling, const char *rule)
{
    Surface *ground = filling->ground;
    Valley valley = valley_of(filling->water, ground);
    Surface *water = ground && isnan(filling->level) ? &valley.surface : NULL;
    double offset = (isnan(filling->level) ? 0 : filling->level) - filling->depth;
    Tagger tagger = TAGGER(face->tags, rule, "Surface", "Bank");
    Face surface = *face;
    surface.tags = tagger_give(&tagger, "Surface");
    lay(out, water, &surface, offset);
    each_edge (from, to, face) {
        poll_host();
        Vec3 along = vec3_sub(face->points[to], face->points[from]);
        Vec3 beyond = vec3_step(vec3_step(face->points[from], along, 0.5),
                                vec3_unit(vec3_cross(along, UP), EAST), BEHIND);
        if (vec3_length(along) < 1000 * EPSILON)
            continue;
        Face shore = laid_edge(water, face, to, from, offset);
        double level = face_bounds(&shore).low.z;
        if (!isnan(lowest_level_at(filling->water, beyond))) {
            add_wall(out, &shore, level - WEIR, surface.tags);
        } else if (!filling->land || !isnan(lowest_level_at(filling->land, beyond))) {
            Face bank = laid_edge(filling->banks ? filling->banks : ground, face, from, to, 0);
            add_wall(out, &bank, level - SUBMERGED, tagger_give(&tagger, "Bank"));
        }
    }
}
