#include "server/analysis/obstacles.h"

#include "geometry/clip.h"
#include "geometry/triangulate.h"
#include "server/project/parts.h"

Vec3 obstacles_origin(const Shelf *shelf)
{
    Bounds square = square_bounds(shelf->square);
    return shelf->kind == SHELF_MODEL ? (Vec3){0} : vec3_lerp(square.low, square.high, 0.5);
}

static void put(Obstacles *obstacles, Shelf *shelf, const Vec3 *points, int model, Bounds box)
{
    Obstacle obstacle = {.model = model};
    Vec3 origin = obstacles_origin(shelf);
    for (int i = 0; i < (model == NO_MODEL ? 3 : 4); i++) {
        Vec3 point = vec3_sub(points[i], origin);
        memcpy(obstacle.points[i], (float[]){(float)point.x, (float)point.y, (float)point.z},
               sizeof obstacle.points[i]);
    }
    *(Obstacle *)shelves_put(obstacles->shelves, shelf, sizeof obstacle, box) = obstacle;
}

void obstacles_put_triangle(Obstacles *obstacles, Shelf *shelf, const Vec3 corners[3])
{
    put(obstacles, shelf, corners, NO_MODEL, ring_bounds((Ring){corners, 3}));
}

/* Each obstacle is filed once, by its centre, in a square that is at least as wide as it is. */
static Shelf *shelf_for(Obstacles *obstacles, Bounds box)
{
    Bounds unit = square_bounds((Square){0});
    double width = greater(box.high.x - box.low.x, box.high.y - box.low.y) / unit.high.x;
    int level = width <= 1 ? 0 : 2 * (int)ceil(log2(width) / 2);
    return shelves_find(obstacles->shelves, SHELF_CITY, square_at(level, vec3_lerp(box.low, box.high, 0.5)),
                        true);
}

/* With a `shelf` of NULL, each goes where it lies. */
static void add_triangles(Obstacles *obstacles, Shelf *shelf, const Face *face)
{
    Triangles triangles = triangulate(face);
    each_item (triangle, triangles) {
        const int *c = triangle->corners;
        Vec3 corners[] = {face->points[c[0]], face->points[c[1]], face->points[c[2]]};
        obstacles_put_triangle(
            obstacles, shelf ? shelf : shelf_for(obstacles, ring_bounds((Ring){corners, 3})), corners);
    }
}

Model model_of_instance(const char *project, const Face *instance)
{
    if (instance->original)
        return model_of_original(instance->original);
    Bytes glb = part_content(project, MEANS_MODEL, instance->model);
    return model_read(glb.data, glb.size, instance->model);
}

static int model_number(Obstacles *obstacles, const Face *instance)
{
    const char *name = instance->model;
    Shelf *shelf = dictionary_get(&obstacles->models, name);
    if (!shelf) {
        Model model = model_of_instance(obstacles->project, instance);
        shelf =
            shelves_find(obstacles->shelves, SHELF_MODEL, (Square){.column = obstacles->models.count}, true);
        each_face (face, &model.mesh)
            add_triangles(obstacles, shelf, face);
        Arena *outer = arena_switch(obstacles->shelves->home);
        dictionary_set(&obstacles->models, text_printf("%s", name), shelf);
        arena_switch(outer);
    }
    return (int)shelf->square.column;
}

/* A ray cannot be taken into a box that has no depth, so a flat model is given a millimetre. */
static void add_instance(Obstacles *obstacles, const Face *face)
{
    Vec3 points[4] = {face->points[0]}, edges[3];
    for (int i = 0; i < 3; i++)
        edges[i] = vec3_sub(face->points[i + 1], points[0]);
    for (int i = 0; i < 3; i++) {
        if (vec3_length(edges[i]) < 0.001)
            edges[i] = vec3_scale(vec3_unit(vec3_cross(edges[(i + 1) % 3], edges[(i + 2) % 3]), UP), 0.001);
        points[i + 1] = vec3_add(points[0], edges[i]);
    }
    Mesh box = mesh_surfaces(&(Mesh){.faces = (Face *)face, .count = 1});
    Bounds bounds = mesh_bounds(&box);
    if (fabs(vec3_dot(vec3_cross(edges[0], edges[1]), edges[2])) > 1e-10 && !bounds_empty(bounds)) {
        int model = model_number(obstacles, face);
        put(obstacles, shelf_for(obstacles, bounds), points, model, bounds);
    }
}

void obstacles_add(Obstacles *obstacles, const Face *face)
{
    if (face->form == FORM_POLYGON)
        add_triangles(obstacles, NULL, face);
    else if (face->form == FORM_INSTANCE)
        add_instance(obstacles, face);
}

static const Tracer *model_tracer(int number, void *obstacles);

static const Tracer *tracer_of(Obstacles *obstacles, Shelf *shelf)
{
    shelf->last_use = ++obstacles->uses;
    if (!shelf->tracer.scene) {
        ArenaMark mark = arena_mark(current_arena);
        Bytes all = shelves_read(obstacles->shelves, shelf);
        tracer_build(&shelf->tracer, (Obstacle *)all.data, all.size / sizeof(Obstacle), model_tracer,
                     obstacles);
        arena_release(current_arena, mark);
    }
    return &shelf->tracer;
}

static const Tracer *model_tracer(int number, void *obstacles)
{
    return tracer_of(obstacles, shelves_find(((Obstacles *)obstacles)->shelves, SHELF_MODEL,
                                             (Square){.column = number}, true));
}

static void make_room(const Obstacles *obstacles)
{
    while (tracers_memory() > TRACER_BYTES) {
        Shelf *oldest = NULL;
        each_item (shelf, obstacles->shelves->all)
            if ((*shelf)->tracer.scene && (*shelf)->kind != SHELF_MODEL &&
                (!oldest || (*shelf)->last_use < oldest->last_use))
                oldest = *shelf;
        if (!oldest)
            return;
        tracer_clear(&oldest->tracer);
    }
}

static const Tracer *open_block(const Block *block, void *obstacles)
{
    Shelf *shelf = block->owner;
    if (!shelf->tracer.scene)
        make_room(obstacles);
    return tracer_of(obstacles, shelf);
}

Blocks obstacles_blocks(Obstacles *obstacles)
{
    return (Blocks){.open = open_block, .data = obstacles};
}

void blocks_add_shelf(Blocks *blocks, Shelf *shelf)
{
    if (shelf && !bounds_empty(shelf->box))
        seq_push(blocks->list, (Block){shelf->box, obstacles_origin(shelf), shelf});
}
