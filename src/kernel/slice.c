#include "kernel/slice.h"

#include "kernel/planar.h"

typedef struct Cut {
    Mesh *out;
    const Face *face;
    const Scope *scope;
    Axis axis;
    const double *ends;
    const Tag *const *tags;
    int count;
} Cut;

static void label(const Cut *cut, Face *piece, int strip)
{
    piece->tags = cut->tags[strip];
    piece->index = strip;
    piece->siblings = cut->count;
}

/* A point's place along the axis, moved onto a cut that it nearly lies on, so no sliver is made. */
static double snapped(const Cut *cut, double along)
{
    int low = 0, high = cut->count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (cut->ends[middle] < along - EPSILON)
            low = middle + 1;
        else
            high = middle;
    }
    return low < cut->count - 1 && cut->ends[low] <= along + EPSILON ? cut->ends[low] : along;
}

static void clip_convex(const Cut *cut, const double *along, int strip)
{
    const Face *face = cut->face;
    double low = strip ? cut->ends[strip - 1] : -INFINITY;
    double high = strip < cut->count - 1 ? cut->ends[strip] : INFINITY;
    Vec3 *points = NEW_ARRAY(Vec3, face->count * 3);
    int count = 0;
    each_edge (a, b, face) {
        if (along[a] >= low && along[a] <= high)
            points[count++] = face->points[a];
        bool rising = along[a] < along[b];
        /* Interpolating from the lower end gives neighbours along this edge the very same point. */
        int from = rising ? a : b, to = rising ? b : a;
        double levels[] = {rising ? low : high, rising ? high : low};
        for (int i = 0; i < 2; i++)
            if (along[from] < levels[i] && levels[i] < along[to])
                points[count++] = vec3_lerp(face->points[from], face->points[to],
                                            (levels[i] - along[from]) / (along[to] - along[from]));
    }
    if (count >= 3) {
        Face piece = face_piece(face, points, count);
        label(cut, mesh_add(cut->out, &piece), strip);
    }
}

/* Halving the strips keeps an outline of many points from being walked once for each. */
static void clip_halves(const Cut *cut, const Planar *region, int first, int last)
{
    if (first == last) {
        int start = cut->out->count;
        planar_to_faces(cut->out, region, cut->scope, cut->face);
        for (int i = start; i < cut->out->count; i++)
            label(cut, &cut->out->faces[i], first);
        return;
    }
    int middle = (first + last) / 2;
    Vec2 low = {-1, -1}, high = {cut->scope->size.x + 1, cut->scope->size.y + 1};
    Vec2 before = high, after = low;
    *(cut->axis == AXIS_X ? &before.x : &before.y) = cut->ends[middle];
    *(cut->axis == AXIS_X ? &after.x : &after.y) = cut->ends[middle];
    clip_halves(cut, planar_intersection(region, planar_rectangle(low, before)), first, middle);
    clip_halves(cut, planar_intersection(region, planar_rectangle(after, high)), middle + 1, last);
}

void slice_at(Mesh *out, const Face *face, const Scope *scope, Axis axis, const double *ends,
              const Tag *const *tags, int count)
{
    enum { SMALL_RING = 32 };
    Cut cut = {out, face, scope, axis, ends, tags, count};
    mesh_reserve(out, count);
    if (count == 1) {
        label(&cut, mesh_add(out, face), 0);
    } else if (face->count <= SMALL_RING && face_is_convex(face)) {
        double along[SMALL_RING];
        Vec3 direction = axis == AXIS_X ? scope->x : scope->y;
        for (int i = 0; i < face->count; i++)
            along[i] = snapped(&cut, vec3_dot(vec3_sub(face->points[i], scope->origin), direction));
        for (int strip = 0; strip < count; strip++)
            clip_convex(&cut, along, strip);
    } else {
        Vec3 *local = NEW_ARRAY(Vec3, face->count);
        for (int i = 0; i < face->count; i++) {
            local[i] = scope_to_local(scope, face->points[i]);
            double *along = axis == AXIS_X ? &local[i].x : &local[i].y;
            *along = snapped(&cut, *along);
        }
        Face flat = *face;
        flat.points = local;
        clip_halves(&cut, planar_valid(planar_of_face(&flat, NULL)), 0, count - 1);
    }
}

void slice(Mesh *out, const Face *face, Axis axis, const Piece *pieces, const char *const *names, int count,
           const char *rule)
{
    if (face->form != FORM_POLYGON)
        refuse(FAULT_VALUE, "only polygons can be sliced");
    Scope scope = face_scope(face);
    double length = axis == AXIS_X ? scope.size.x : scope.size.y;
    double spare = length, shares = 0;
    for (int i = 0; i < count; i++) {
        if (pieces[i].size < 0 || pieces[i].share < 0)
            refuse(FAULT_VALUE, "size %d is negative", i + 1);
        spare -= pieces[i].size;
        shares += pieces[i].share;
    }
    double unit = shares > 0 && spare > 0 ? spare / shares : 0;

    Tagger tagger = tagger_for(face->tags, rule, names, count);
    double *ends = NEW_ARRAY(double, count + 1);
    const Tag **tags = NEW_ARRAY(const Tag *, count + 1);
    int strips = 0;
    double laid = 0, cut = 0;
    for (int i = 0; i < count && cut < length - 2 * EPSILON; i++) {
        laid += pieces[i].size + pieces[i].share * unit;
        if (laid - cut <= 2 * EPSILON)
            continue;
        ends[strips] = cut = laid;
        tags[strips++] = tagger_give(&tagger, names[i]);
    }
    if (strips == 0 || cut < length - 2 * EPSILON) {
        ends[strips] = length;
        tags[strips++] = tagger.inherited;
    }
    slice_at(out, face, &scope, axis, ends, tags, strips);
}

void number_pieces(Mesh *mesh, int first)
{
    for (int i = first; i < mesh->count; i++)
        mesh->faces[i].index = i - first, mesh->faces[i].siblings = mesh->count - first;
}

int even_count(double length, double size)
{
    if (size < 10 * EPSILON)
        refuse(FAULT_VALUE, "the size must be above 0");
    double fewer = greater(floor(length / size), 1);
    if (fewer >= MAX_PIECES)
        refuse(FAULT_LIMIT, "the pieces would pass the limit of %d", MAX_PIECES);
    return (int)fewer + (length / fewer - size > size - length / (fewer + 1) + EPSILON);
}

void slice_evenly(Mesh *out, const Face *face, Axis axis, double size, const char *name, const char *rule)
{
    if (face->form != FORM_POLYGON)
        refuse(FAULT_VALUE, "only polygons can be sliced");
    Scope scope = face_scope(face);
    double length = axis == AXIS_X ? scope.size.x : scope.size.y;
    int count = even_count(length, size);
    Tagger tagger = TAGGER(face->tags, rule, name);
    const Tag *tag = tagger_give(&tagger, name);
    double *ends = NEW_ARRAY(double, count);
    const Tag **tags = NEW_ARRAY(const Tag *, count);
    for (int i = 0; i < count; i++)
        ends[i] = length * (i + 1) / count, tags[i] = tag;
    slice_at(out, face, &scope, axis, ends, tags, count);
}
