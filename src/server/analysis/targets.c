/* Filing a study: its targets, and what surrounds them. */
#include "server/runtime/boundary.h"
#include "server/analysis/study.h"

#include "analysis/rays/samples.h"
#include "geometry/triangulate.h"
#include "server/pg/mesh_type.h"
#include "server/runtime/region.h"

enum { TASK_LEVEL = -1, TASK_MARGIN = 64 };

/* All within this of the targets is read. Beyond it, only what stands higher than half the sun's width. */
enum { NEARBY_METRES = 1000 };
#define LOWEST_SLOPE 0.0044

#define MAX_SAMPLES 1e11

Study *study_begin(City *city, Question question)
{
    Study *study = NEW(Study);
    *study = (Study){question,
                     city,
                     {shelves_create(spool_create()), city->project},
                     city->srid,
                     .read = "false",
                     .progress = progress_begin(city->project, city->generation)};
    study->progress->unit = "samples";
    progress_show(study->progress, "reading", 0, 0);
    return study;
}

static void put_target(Study *study, Target target, const GroundFacet *facets, const char *symbol,
                       const char *key, Bounds box)
{
    Shelves *shelves = study->obstacles.shelves;
    size_t bytes = target.facets * sizeof(GroundFacet), symbol_size = strlen(symbol) + 1,
           key_size = strlen(key) + 1;
    target.size = (int)MAXALIGN(sizeof target + bytes + symbol_size + key_size);
    Shelf *shelf =
        shelves_find(shelves, SHELF_TARGETS, square_at(TASK_LEVEL, vec3_lerp(box.low, box.high, 0.5)), true);
    double samples = target.area / (study->question.spacing * study->question.spacing);
    if (!(samples + (double)shelf->weight <= MAX_SAMPLES))
        raise_with_hint(ERRCODE_PROGRAM_LIMIT_EXCEEDED, "Pass a wider spacing.",
                        "there would be more than %g samples in one place", MAX_SAMPLES);
    shelf->weight += (int64)samples + 1;
    char *room = memset(shelves_put(shelves, shelf, target.size, box), 0, target.size);
    room = mempcpy(room, &target, sizeof target);
    if (bytes)
        room = mempcpy(room, facets, bytes);
    memcpy(mempcpy(room, symbol, symbol_size), key, key_size);
}

void study_add_spot(Study *study, Target spot)
{
    put_target(study, spot, NULL, "", "", (Bounds){spot.spot, spot.spot});
}

typedef struct Choice {
    Study *study;
    bool targets;
    const Names *symbols;
    Region *boundary;
} Choice;

static bool is_chosen(const Choice *choice, const Face *face, const char *symbol)
{
    Mesh mesh = mesh_of(face);
    return symbols_allow(choice->symbols, symbol) &&
           (!choice->boundary || boundary_meets(&choice->study->city->run, choice->boundary, &mesh));
}

static void add_polygon(Study *study, const Leaf *leaf, int number, const Face *face, const char *symbol)
{
    Triangles triangles = triangulate(face);
    GroundFacet *facets = NEW_ARRAY(GroundFacet, triangles.count);
    Target target = {leaf->first_polygon + number, leaf->id, vec3_unit(face_area_vector(face), UP),
                     .spot = face->points[0], .facets = triangles.count};
    for (int i = 0; i < triangles.count; i++) {
        for (int k = 0; k < 3; k++)
            facets[i].corners[k] = face->points[triangles.items[i].corners[k]];
        target.area += vec3_length(facet_area_vector(&facets[i]));
    }
    const char *key = face->origin ? face->origin->key : leaf->source_id;
    put_target(study, target, facets, symbol ? symbol : "", key ? key : "", face_bounds(face));
}

static void file_leaf(const Leaf *leaf, void *data)
{
    const Choice *choice = data;
    Mesh mesh = mesh_of_datum(leaf->mesh, &(int){0});
    each_face (face, &mesh)
        obstacles_add(&choice->study->obstacles, face);
    Mesh surfaces = choice->targets ? mesh_surfaces(&mesh) : (Mesh){0};
    each_face (face, &surfaces) {
        CHECK_FOR_INTERRUPTS();
        const char *symbol = face->symbol ? face->symbol : leaf->symbol;
        if (is_chosen(choice, face, symbol))
            add_polygon(choice->study, leaf, (int)(face - surfaces.faces), face, symbol);
    }
}

void study_add_polygons(Study *study, const Names *symbols, Region *boundary)
{
    City *city = study->city;
    study->read = boundary ? shapes_meeting(city, mesh_bounds(region_mesh(&city->run, boundary))) : NULL;
    city_read(city, (LeafReading){study->read, .numbered = true, .visit = file_leaf,
                                  .data = &(Choice){study, true, symbols, boundary}});
}

static Bounds study_near(const Study *study, const Shelf *task)
{
    Bounds near = bounds_join(bounds_grown(square_bounds(task->square), TASK_MARGIN), task->box);
    return study->question.of_sight ? bounds_with(near, study->question.eye) : near;
}

/* What is on the ground has no height yet, and could be as low as any ground there. */
static double lowest_target(const Study *study, const Hills *hills, const Shelf *task)
{
    if (isnan(study->question.level))
        return task->box.low.z;
    Vec3 ring[] = {task->box.low,
                   {task->box.high.x, task->box.low.y, 0},
                   task->box.high,
                   {task->box.low.x, task->box.high.y, 0}};
    Face outline = face_new(ring, 4);
    return task->box.low.z +
           (hills->surface ? surface_range(hills->surface, &outline).low : study->question.level);
}

void study_add_surroundings(Study *study)
{
    const City *city = study->city;
    Hills hills = hills_of(city);
    study->ground = hills.extent;
    Bounds all = NO_BOUNDS;
    double lowest = INFINITY;
    each_item (shelf, study->obstacles.shelves->all)
        if ((*shelf)->kind == SHELF_TARGETS) {
            seq_push(study->tasks, *shelf);
            all = bounds_join(all, study_near(study, *shelf));
            lowest = lesser(lowest, lowest_target(study, &hills, *shelf));
        }
    if (study->question.of_sight && study->tasks.count &&
        greater(all.high.x - all.low.x, all.high.y - all.low.y) > MAX_SIGHT_METRES)
        raise_error(ERRCODE_PROGRAM_LIMIT_EXCEEDED, "the eye and its targets are more than %d km apart",
                    MAX_SIGHT_METRES / 1000);
    if (study->read && study->tasks.count) {
        all.low.z = lowest;
        const char *rest = text_printf(
            "NOT %s AND (%s OR %s)", study->read, shapes_meeting(city, bounds_grown(all, NEARBY_METRES)),
            study->question.of_sight ? "false" : shapes_rising(city, all, LOWEST_SLOPE));
        city_read(city, (LeafReading){rest, .visit = file_leaf, .data = &(Choice){study}});
    }
    Arena *outer = arena_switch(arena_child(current_arena));
    each_item (task, study->tasks) {
        Squares squares = study_hills(study, *task);
        each_item (square, squares)
            hills_file(&hills, &study->obstacles, *square);
        arena_reset(current_arena);
    }
    arena_switch(outer);
    shelves_flush(study->obstacles.shelves);
}

Squares study_hills(const Study *study, const Shelf *task)
{
    Bounds near = study_near(study, task), extent = study->ground;
    if (study->question.of_sight) { /* nothing beyond the two ends matters */
        extent.low.x = greater(extent.low.x, near.low.x), extent.high.x = lesser(extent.high.x, near.high.x);
        extent.low.y = greater(extent.low.y, near.low.y), extent.high.y = lesser(extent.high.y, near.high.y);
    }
    return hills_around(near, extent);
}
