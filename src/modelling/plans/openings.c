#include "modelling/plans/openings.h"

#include "geometry/measure.h"
#include "geometry/planar/planar.h"
#include "modelling/faces/primitive.h"

static bool fills_scope(const Face *face, const Scope *scope)
{
    return face->count == 4 && scope->size.z < EPSILON &&
           scope->size.x * scope->size.y - face_area(face) <
               EPSILON * lesser(scope->size.x, scope->size.y) / 10;
}

static void add_figure(Mesh *out, const Face *face, const Scope *scope, const Vec2 *figure, int count,
                       const Tag *tags)
{
    Face piece = piece_of_figure(face, scope, figure, count);
    mesh_add(out, &piece)->tags = tags;
}

/* Between a corner of the scope and half an arch, which has `steps` edges. */
static void add_spandrel(Mesh *out, const Face *face, const Scope *scope, Vec2 corner, const Vec2 *curve,
                         int steps, const Tag *tags)
{
    Vec2 *figure = NEW_ARRAY(Vec2, steps + 2);
    figure[0] = corner;
    for (int i = 0; i <= steps; i++)
        figure[i + 1] = curve[steps - i];
    add_figure(out, face, scope, figure, steps + 2, tags);
}

void cut_arch(Mesh *out, const Face *face, double rise, int64_t sides, Parting parting)
{
    if (sides < 2 || sides > MAX_SIDES)
        refuse(FAULT_VALUE, "there must be from 2 to %d sides", MAX_SIDES);
    if (rise < 10 * EPSILON)
        refuse(FAULT_VALUE, "the rise must be above 0");
    Scope scope = face_scope(face);
    double half = scope.size.x / 2;
    rise = lesser(isnan(rise) ? half : rise, scope.size.y);
    double spring = scope.size.y - rise;

    /* The right half is an arc, whose centre lies on the arch's axis or else on the line of its springing. */
    double radius = (half * half + rise * rise) / (2 * lesser(half, rise));
    Vec2 centre = rise < half ? (Vec2){0, rise - radius} : (Vec2){half - radius, 0};
    double from = atan2(-centre.y, half - centre.x), to = atan2(rise - centre.y, -centre.x);
    int steps = (int)(sides + 1) / 2, count = 2 * steps + 1;
    Vec2 *figure = NEW_ARRAY(Vec2, count + 2);
    for (int i = 0; i <= steps; i++) {
        double angle = from + (to - from) * i / steps;
        Vec2 at = i == 0       ? (Vec2){half, 0}
                  : i == steps ? (Vec2){0, rise}
                               : (Vec2){centre.x + radius * cos(angle), centre.y + radius * sin(angle)};
        figure[i] = (Vec2){half + at.x, spring + at.y};
        figure[2 * steps - i] = (Vec2){half - at.x, spring + at.y};
    }
    if (spring > EPSILON)
        figure[count++] = (Vec2){0, 0}, figure[count++] = (Vec2){scope.size.x, 0};
    if (!fills_scope(face, &scope)) {
        part_by_figure(out, face, &scope, figure, count, parting);
        return;
    }
    /* Most bays are rectangles, which need no overlay. */
    add_figure(out, face, &scope, figure, count, parting.inside);
    add_spandrel(out, face, &scope, (Vec2){scope.size.x, scope.size.y}, figure, steps, parting.border);
    add_spandrel(out, face, &scope, (Vec2){0, scope.size.y}, figure + steps, steps, parting.border);
}

void cut_outline(Mesh *out, const Face *face, const Vec2 *outline, int count, Parting parting)
{
    Vec3 *points = NEW_ARRAY(Vec3, count);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        points[kept] = (Vec3){outline[i].x, outline[i].y, 0};
        if (!vec3_in_range(points[kept]))
            refuse(FAULT_VALUE, "point %d of the outline is out of range", i + 1);
        kept += vec2_length(vec2_sub(outline[i], outline[(i + 1) % count])) > EPSILON;
    }
    Face figure = {.points = points, .count = kept, .rings = 1};
    if (kept < 3 || !planar_is_valid(planar_of_face(&figure, NULL)))
        refuse(FAULT_VALUE, "the outline must enclose an area, and not cross itself");
    bool clockwise = face_area_vector(&figure).z < 0;
    Vec2 *flat = NEW_ARRAY(Vec2, kept);
    for (int i = 0; i < kept; i++)
        flat[clockwise ? kept - 1 - i : i] = (Vec2){points[i].x, points[i].y};
    Scope scope = face_scope(face);
    part_by_figure(out, face, &scope, flat, kept, parting);
}
