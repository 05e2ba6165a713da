#include "server/context/nearby.h"

#include "server/context/links.h"

bool neighbours_search(Call *call, const char *symbol, Bounds bounds,
                       bool (*visit)(const Neighbour *, void *), void *data)
{
    const Context *context = call->run->context;
    int number = context ? context_symbol(context, symbol) : -1;
    if (number >= 0 && call->run->unit && call->run->unit->links)
        links_search(call->run->unit->links, number, bounds);
    return number >= 0 && neighbours_visit(context_neighbours(context), call, number, bounds, visit, data);
}

static bool any_neighbour(const Neighbour *neighbour, void *data)
{
    return true;
}

/* It looks nearby first, so that a tile or a refresh need read no farther than the nearest. */
bool neighbours_exist(Call *call, const char *symbol)
{
    static const double reaches[] = {64, 512, 4096, 32768};
    Bounds own = mesh_bounds(&call->shape->mesh);
    for (int i = 0; i < COUNT_OF(reaches) && !bounds_empty(own); i++)
        if (neighbours_search(call, symbol, bounds_grown(own, reaches[i]), any_neighbour, NULL))
            return true;
    return neighbours_search(call, symbol, bounds_grown((Bounds){0}, MAX_COORDINATE), any_neighbour, NULL);
}

bool neighbour_is_own(const Call *call, const Neighbour *neighbour)
{
    const Shape *shape = call->shape;
    while (shape && shape->made > neighbour->made)
        shape = shape->parent;
    return shape && shape->path == neighbour->shape;
}

typedef struct Gathering {
    const Call *call;
    const Vec3 *normal;  /* or NULL for any */
    const uint64 *shape; /* likewise */
    Nearby nearby;
} Gathering;

static bool gather(const Neighbour *neighbour, void *data)
{
    Gathering *gathering = data;
    const Face *face = &neighbour->face;
    if ((gathering->shape && neighbour->shape != *gathering->shape) ||
        (gathering->normal &&
         (face->form != FORM_POLYGON || vec3_dot(face->normal, *gathering->normal) < 0.999)) ||
        neighbour_is_own(gathering->call, neighbour))
        return false;
    Neighbour copy = *neighbour;
    copy.face.points = COPY(Vec3, copy.face.points, copy.face.count);
    copy.face.ends = copy.face.ends ? COPY(int, copy.face.ends, copy.face.rings) : NULL;
    copy.row.data = COPY(char, copy.row.data, copy.row.size);
    seq_push(gathering->nearby, copy);
    return false;
}

static int by_shape(const void *left, const void *right)
{
    const Neighbour *a = left, *b = right;
    if (a->shape != b->shape)
        return a->shape < b->shape ? -1 : 1;
    if (a->face.count != b->face.count)
        return a->face.count - b->face.count;
    int order = memcmp(a->face.points, b->face.points, a->face.count * sizeof(Vec3));
    if (order || a->row.size == 0 || a->row.size != b->row.size)
        return order ? order : (a->row.size > b->row.size) - (a->row.size < b->row.size);
    return memcmp(a->row.data, b->row.data, a->row.size); /* twins that share a key */
}

static Nearby gathered(Call *call, const char *symbol, Bounds bounds, Gathering gathering)
{
    neighbours_search(call, symbol, bounds, gather, &gathering);
    if (gathering.nearby.count > 1)
        qsort(gathering.nearby.items, gathering.nearby.count, sizeof(Neighbour), by_shape);
    return gathering.nearby;
}

Nearby nearby_faces(Call *call, const char *symbol, Bounds bounds)
{
    return gathered(call, symbol, bounds, (Gathering){call});
}

Nearby nearby_facing(Call *call, const char *symbol, Bounds bounds, Vec3 normal)
{
    return gathered(call, symbol, bounds, (Gathering){call, &normal});
}

/* Widens the search to the faces found so far, until it finds no more. */
static Mesh whole_shape(Call *call, const char *symbol, uint64 path, Mesh found)
{
    enum { MOST_OF_A_SURFACE = 2048 };
    for (int known = 0; found.count > known;) {
        bool floored = false;
        each_face (face, &found)
            floored |= face->normal.z < -EPSILON;
        if (!floored && found.count > MOST_OF_A_SURFACE)
            break;
        known = found.count;
        Bounds bounds = bounds_column(bounds_grown(mesh_bounds(&found), EPSILON));
        Nearby nearby = gathered(call, symbol, bounds, (Gathering){call, .shape = &path});
        found = nearby_mesh(&nearby);
    }
    return found;
}

Wholes nearby_wholes(Call *call, const char *symbol, Bounds bounds)
{
    Nearby nearby = nearby_faces(call, symbol, bounds_column(bounds));
    Wholes wholes = {NEW_ARRAY(Mesh, nearby.count), NEW_ARRAY(uint64, nearby.count), 0};
    for (int next = 0; next < nearby.count; wholes.count++) {
        uint64 path = wholes.paths[wholes.count] = nearby.items[next].shape;
        Mesh found = nearby_next_shape(&nearby, &next);
        bool level = true;
        each_face (face, &found)
            level &= face->normal.z == 1;
        wholes.meshes[wholes.count] = level ? found : whole_shape(call, symbol, path, found);
    }
    return wholes;
}

Mesh nearby_next_shape(const Nearby *nearby, int *next)
{
    Mesh mesh = {0};
    for (uint64 shape = nearby->items[*next].shape;
         *next < nearby->count && nearby->items[*next].shape == shape; ++*next)
        mesh_add(&mesh, &nearby->items[*next].face);
    return mesh;
}

Mesh nearby_mesh(const Nearby *nearby)
{
    Mesh mesh = {0};
    each_item (neighbour, *nearby)
        mesh_add(&mesh, &neighbour->face);
    return mesh;
}

const Row *neighbour_row(const Run *run, const Neighbour *neighbour)
{
    if (neighbour->row.size == 0)
        return NULL;
    if (run->unit && run->unit->links)
        links_search(run->unit->links, ROW_FIELDS, face_bounds(&neighbour->face));
    Reader in = {neighbour->row.data, neighbour->row.data + neighbour->row.size, "row"};
    Row row = row_unpack(&in, run->layers.items[neighbour->layer].source, false);
    return COPY(Row, &row, 1);
}
