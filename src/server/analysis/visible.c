/*
 * pg3d_visible. Each place in a query keeps the squares of the city that its lines have crossed, so all but
 * its first few calls read no table.
 */
#include "server/analysis/arguments.h"

#include "utils/snapmgr.h"

#include "server/analysis/study.h"
#include "server/pg/mesh_type.h"

/* What the kept squares were read with. A function's loop can outlast any of it. */
typedef struct Reading {
    TransactionId xmin, xmax;
    CommandId command;
    uint32 running;
    Oid role;
} Reading;

typedef struct Kept {
    MemoryContextCallback release;
    Arena *arena;
    const char *arguments; /* NULL while it is being changed, in case that fails */
    Reading reading;
    City *city;
    Hills hills;
    Obstacles obstacles;
    Dictionary squares; /* those that have been read, each with the Blocks that reach into it */
    Dictionary shapes;  /* the ids of those that reach out of the square they were read for */
} Kept;

static void release_kept(void *data)
{
    Kept *kept = data;
    if (kept->arena)
        arena_destroy(kept->arena);
    *kept = (Kept){kept->release};
}

static Kept *kept_for(FunctionCallInfo fcinfo, const char *arguments)
{
    Kept *kept = fcinfo->flinfo->fn_extra;
    if (!kept) {
        kept = fcinfo->flinfo->fn_extra = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof *kept);
        kept->release = (MemoryContextCallback){release_kept, kept};
        MemoryContextRegisterResetCallback(fcinfo->flinfo->fn_mcxt, &kept->release);
    }
    Snapshot snapshot = GetActiveSnapshot();
    Reading reading = {snapshot->xmin, snapshot->xmax, snapshot->curcid, snapshot->xcnt, GetUserId()};
    if (text_equal(kept->arguments, arguments) && memcmp(&reading, &kept->reading, sizeof reading) == 0 &&
        kept->arena->held + kept->obstacles.shelves->pending->held < TRACER_BYTES)
        return kept;
    release_kept(kept);
    kept->arena = arena_create();
    Arena *outer = arena_switch(kept->arena);
    kept->reading = reading;
    kept->city = city_argument(fcinfo, 4);
    kept->hills = hills_of(kept->city);
    kept->obstacles = (Obstacles){shelves_create(NULL), kept->city->project};
    kept->arguments = text_printf("%s", arguments);
    arena_switch(outer);
    return kept;
}

typedef struct SquareLoading {
    Kept *kept;
    Bounds inside;
} SquareLoading;

static void file_leaf(const Leaf *leaf, void *data)
{
    const SquareLoading *loading = data;
    Kept *kept = loading->kept;
    const char *id = text_printf("%lld", (long long)leaf->id);
    if (dictionary_get(&kept->shapes, id))
        return;
    Mesh mesh = mesh_of_datum(leaf->mesh, &(int){0}), surfaces = mesh_surfaces(&mesh);
    each_face (face, &mesh)
        obstacles_add(&kept->obstacles, face);
    Bounds box = mesh_bounds(&surfaces);
    if (bounds_plan_gap(loading->inside, box.low) > 0 || bounds_plan_gap(loading->inside, box.high) > 0) {
        Arena *outer = arena_switch(kept->arena);
        dictionary_set(&kept->shapes, text_printf("%s", id), kept);
        arena_switch(outer);
    }
}

static const Blocks *square_blocks(Kept *kept, Square square)
{
    char key[48];
    snprintf(key, sizeof key, "%lld %lld", (long long)square.column, (long long)square.row);
    Blocks *blocks = dictionary_get(&kept->squares, key);
    if (blocks)
        return blocks;
    const char *arguments = kept->arguments;
    kept->arguments = NULL;
    Bounds box = bounds_column(square_bounds(square));
    Shelves *shelves = kept->obstacles.shelves;
    enum { INDEX_SLACK = 8 }; /* the index rounds boxes outwards, to floats */
    city_read(kept->city, (LeafReading){shapes_meeting(kept->city, box), .visit = file_leaf,
                                        .data = &(SquareLoading){kept, bounds_grown(box, -INDEX_SLACK)}});
    shelves_seal(shelves, SHELF_CITY);
    Shelf *ground =
        bounds_meet(box, kept->hills.extent) ? hills_file(&kept->hills, &kept->obstacles, square) : NULL;

    Arena *outer = arena_switch(kept->arena);
    blocks = NEW(Blocks);
    *blocks = obstacles_blocks(&kept->obstacles);
    each_item (shelf, shelves->all)
        if ((*shelf)->kind == SHELF_CITY && bounds_meet(box, (*shelf)->box))
            blocks_add_shelf(blocks, *shelf);
    blocks_add_shelf(blocks, ground);
    dictionary_set(&kept->squares, text_printf("%s", key), blocks);
    arena_switch(outer);
    kept->arguments = arguments;
    return blocks;
}

static bool is_blocked(Kept *kept, SightLine line)
{
    Square at = square_at(0, line.from), last = square_at(0, line.to);
    Vec3 way = vec3_sub(line.to, line.from);
    for (;;) {
        CHECK_FOR_INTERRUPTS();
        blocks_cut(square_blocks(kept, at), &line, 1);
        if (line.blocked || (at.column == last.column && at.row == last.row))
            return line.blocked;
        Bounds box = square_bounds(at);
        double across = at.column == last.column
                            ? INFINITY
                            : ((way.x > 0 ? box.high.x : box.low.x) - line.from.x) / way.x;
        double along =
            at.row == last.row ? INFINITY : ((way.y > 0 ? box.high.y : box.low.y) - line.from.y) / way.y;
        if (across < along)
            at.column += way.x > 0 ? 1 : -1;
        else
            at.row += way.y > 0 ? 1 : -1;
    }
}

/* (project, generation, eye, target, ground) */
SQL_FUNCTION(pg3d_visible)
{
    const char *project = required_text_argument(fcinfo, 0, "project"),
               *ground = optional_text_argument(fcinfo, 4);
    const char *generation = required_text_argument(fcinfo, 1, "generation");
    if (PG_ARGISNULL(2) || PG_ARGISNULL(3))
        PG_RETURN_NULL();
    Kept *kept = kept_for(fcinfo, text_printf("%s\n%s\n%s", project, generation, ground ? ground : "\n"));
    SightLine line = {point_argument(kept->city, fcinfo, 2, "eye"),
                      point_argument(kept->city, fcinfo, 3, "target")};
    if (vec3_distance(line.from, line.to) > MAX_SIGHT_METRES)
        raise_error(ERRCODE_PROGRAM_LIMIT_EXCEEDED, "eye and target are more than %d km apart",
                    MAX_SIGHT_METRES / 1000);
    PG_RETURN_BOOL(!is_blocked(kept, line));
}
