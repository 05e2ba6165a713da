#include "server/context/drift.h"

#include "server/context/ranges.h"

/* What is known of a shape. */
typedef struct Stray {
    double drift;
    bool level; /* each of its faces lies at one height, so that its normal is upright */
} Stray;

#define ANYWHERE ((Stray){INFINITY, false})

/* All the ways in which a rule has been reached. */
typedef struct Entrance {
    Stray shape;
    Range parameters[MAX_PARAMETERS];
    int changes;
    bool waiting;
} Entrance;

typedef struct Proof {
    const Run *run;
    Entrance *entrances; /* for each rule */
    Definitions waiting;
    double drift;
    const Grammar *grammar; /* these two are the definition's at hand */
    Range *variables;
} Proof;

/* The shape at hand, and the first few that are pushed. */
typedef struct Hand {
    Stray shape, pushed[4];
} Hand;

static Stray either(Stray a, Stray b)
{
    return (Stray){greater(a.drift, b.drift), a.level && b.level};
}

static double size_of(const Proof *proof, const Term *call, int operand)
{
    return range_size(range_of_term(proof->grammar, call->operands.items[operand], proof->variables));
}

static Stray after_operation(const Proof *proof, const Term *call, Stray in)
{
    /* No bend of a strip or a sweep stands out more than its offset times this, but on a polygon's edges. */
    enum { MITRE = 2, PORTAL = 5 };
    switch (call->builtin - builtins()) {
    case BUILTIN_report_number:
    case BUILTIN_report_text:
    case BUILTIN_report_once:
    case BUILTIN_warn:
    case BUILTIN_unseen:
    case BUILTIN_skip_polygon:
    case BUILTIN_stop_run:
    case BUILTIN_color:
    case BUILTIN_color_vertex:
    case BUILTIN_material:
    case BUILTIN_set_texture:
    case BUILTIN_set_uv_stretched:
    case BUILTIN_set_uv:
    case BUILTIN_scale_uv:
    case BUILTIN_rotate_uv:
    case BUILTIN_surface_optimize:
    case BUILTIN_surface_optimize_tiled:
    case BUILTIN_map_overhead:
    case BUILTIN_add_tag:
    case BUILTIN_clear_tags:
    case BUILTIN_clear_named_tags:
    case BUILTIN_terrain_cover:
    case BUILTIN_set_pivot:
    case BUILTIN_problem:
    case BUILTIN_set_type:
    case BUILTIN_new_object:
    case BUILTIN_set_lod:
    case BUILTIN_keep_lod:
    case BUILTIN_set_surface:
    case BUILTIN_set_surfaces:
    case BUILTIN_report_shape_number:
    case BUILTIN_report_shape_text:
    case BUILTIN_clear_material:
    case BUILTIN_translate_uv:
    case BUILTIN_wrap_uv:
    case BUILTIN_smooth:
    case BUILTIN_rhythm_x:
    case BUILTIN_rhythm_y:
    case BUILTIN_slice_area:
    case BUILTIN_setback_each:
    case BUILTIN_set_pivot_at:
    case BUILTIN_front_to:
    case BUILTIN_reverse:
    case BUILTIN_triangulate:
    case BUILTIN_cleanup:
    case BUILTIN_fill_rings:
    case BUILTIN_slice_x:
    case BUILTIN_slice_y:
    case BUILTIN_repeat_x:
    case BUILTIN_repeat_y:
    case BUILTIN_subdivide:
    case BUILTIN_cut_out:
    case BUILTIN_cut_outline:
    case BUILTIN_cut_arch:
    case BUILTIN_cut_hidden:
    case BUILTIN_cut_shared:
    case BUILTIN_inner_rectangle:
    case BUILTIN_remove_slivers:
    case BUILTIN_setback:
    case BUILTIN_setback_sides:
    case BUILTIN_setback_four:
    case BUILTIN_setback_street:
    case BUILTIN_setback_to_area:
    case BUILTIN_plan_l:
    case BUILTIN_plan_u:
    case BUILTIN_plan_o:
    case BUILTIN_plan_o_sides:
    case BUILTIN_share:
    case BUILTIN_subtract_shapes:
    case BUILTIN_subtract_spanning:
    case BUILTIN_clip_to:
    case BUILTIN_keep_right_of:
    case BUILTIN_scatter:
    case BUILTIN_place_polygon:
    case BUILTIN_place_polygon_custom:
    case BUILTIN_place_shape:
    case BUILTIN_place_on_shape: return in;
    case BUILTIN_level_at:
    case BUILTIN_flatten: return (Stray){in.drift, true};
    case BUILTIN_place_vertex:
    case BUILTIN_place_vertex_custom:
    case BUILTIN_drape:
    case BUILTIN_drape_on_shape:
    case BUILTIN_drape_shaped:
    case BUILTIN_span:
    case BUILTIN_shoreline:
    case BUILTIN_fill_shaped:
    case BUILTIN_edges:
    case BUILTIN_outline:
    case BUILTIN_corners:
    case BUILTIN_extrude_to:
    case BUILTIN_dormer:
    case BUILTIN_merge:
    case BUILTIN_fill_water: return (Stray){in.drift, false};
    case BUILTIN_extrude: return (Stray){in.drift + (in.level ? 0 : size_of(proof, call, 0)), false};
    case BUILTIN_extrude_along: return (Stray){in.drift + size_of(proof, call, 0), false};
    case BUILTIN_translate: return (Stray){in.drift + size_of(proof, call, 0), in.level};
    case BUILTIN_translate_by:
        return (Stray){in.drift + greater(size_of(proof, call, 0), size_of(proof, call, 1)), in.level};
    case BUILTIN_extent: return (Stray){in.drift + size_of(proof, call, 0), true};
    case BUILTIN_along: return (Stray){in.drift + size_of(proof, call, 1), in.level};
    case BUILTIN_grade: return (Stray){in.drift + PORTAL, false};
    case BUILTIN_roadbed: return (Stray){in.drift + MITRE * size_of(proof, call, 0) / 2, false};
    case BUILTIN_widen:
    case BUILTIN_widen_among: return (Stray){in.drift + MITRE * size_of(proof, call, 0) / 2, in.level};
    case BUILTIN_sweep: /* On a steep line, heights reach sideways too. */
        return (Stray){
            in.drift + MITRE * (size_of(proof, call, 0) + (in.level ? 0 : size_of(proof, call, 1))), false};
    case BUILTIN_require_within: return (Stray){lesser(in.drift, size_of(proof, call, 0)), in.level};
    default: return ANYWHERE;
    }
}

/* A rule that is reached in ever more ways, as by recursion, is taken to be reached in any. */
static void enter(Proof *proof, const Definition *rule, Stray shape, const Range *arguments)
{
    enum { MOST_CHANGES = 24 };
    Entrance *entrance = &proof->entrances[rule->order];
    bool first = entrance->changes == 0, tired = entrance->changes > MOST_CHANGES;
    Stray joined = first ? shape : either(entrance->shape, shape);
    bool changed = first || joined.drift != entrance->shape.drift || joined.level != entrance->shape.level;
    entrance->shape = tired && changed ? ANYWHERE : joined;
    for (int i = 0; i < rule->arity; i++) {
        Range *known = &entrance->parameters[i],
              wider = first ? arguments[i] : range_join(*known, arguments[i]);
        if (first || wider.low != known->low || wider.high != known->high)
            *known = tired ? ANY_NUMBER : wider, changed = true;
    }
    entrance->changes += changed;
    if (changed && !entrance->waiting)
        seq_push(proof->waiting, (Definition *)rule);
    entrance->waiting |= changed;
}

static void name_shape(Proof *proof, const char *symbol, const Terms *operands, Stray shape)
{
    const Context *context = proof->run->context;
    if (context_symbol(context, symbol) >= 0)
        proof->drift = greater(proof->drift, shape.drift);
    Range arguments[MAX_PARAMETERS];
    for (const Definition *rule = dictionary_get(&proof->run->grammar->program->symbols, symbol); rule;
         rule = rule->overload) {
        if (!context_leads(context, rule))
            continue;
        for (int i = 0; i < rule->arity; i++)
            arguments[i] = rule->arity == operands->count
                               ? range_of_term(proof->grammar, operands->items[i], proof->variables)
                               : ANY_NUMBER;
        enter(proof, rule, shape, arguments);
    }
}

static Hand follow(Proof *proof, const Steps *steps, Hand hand);

static Hand follow_branches(Proof *proof, const Step *step, Hand hand)
{
    bool one_is_taken = !step->arms.items[step->arms.count - 1].test;
    Hand all = hand;
    each_item (arm, step->arms) {
        Hand after = follow(proof, &arm->steps, hand);
        if (one_is_taken && arm == step->arms.items)
            all = after;
        all.shape = either(all.shape, after.shape);
        for (int i = 0; i < COUNT_OF(all.pushed); i++)
            all.pushed[i] = either(all.pushed[i], after.pushed[i]);
    }
    return all;
}

static Hand follow(Proof *proof, const Steps *steps, Hand hand)
{
    check_stack_depth();
    each_item (each, *steps) {
        const Step *step = *each;
        bool shallow = step->slot >= 1 && step->slot <= COUNT_OF(hand.pushed);
        switch (step->type) {
        case STEP_OPERATION: {
            Stray after = after_operation(proof, step->term, hand.shape);
            hand.shape = step->condition ? either(hand.shape, after) : after;
            break;
        }
        case STEP_NAME: name_shape(proof, step->term->text, &step->term->operands, hand.shape); break;
        case STEP_ASSIGN:
            proof->variables[step->slot] = range_join(
                proof->variables[step->slot], range_of_term(proof->grammar, step->term, proof->variables));
            break;
        case STEP_IF:
        case STEP_STOC: hand = follow_branches(proof, step, hand); break;
        case STEP_SELECT: (void)follow_branches(proof, step, hand); break;
        case STEP_INLINE: hand.shape = ANYWHERE; break;
        case STEP_PUSH:
            if (shallow)
                hand.pushed[step->slot - 1] = hand.shape;
            break;
        case STEP_POP: hand.shape = shallow ? hand.pushed[step->slot - 1] : ANYWHERE; break;
        case STEP_HAND_DOWN:
        case STEP_NIL: break;
        default: proof->drift = INFINITY;
        }
    }
    return hand;
}

static void follow_definition(Proof *proof, const Grammar *grammar, const Definition *definition, Entrance in)
{
    proof->grammar = grammar;
    proof->variables = NEW_ARRAY(Range, definition->variables.count);
    for (int i = 0; i < definition->variables.count; i++)
        proof->variables[i] = i < definition->arity ? in.parameters[i] : NO_NUMBER;
    follow(proof, &definition->steps, (Hand){in.shape});
}

double drift_bound(const Run *run, const Layer *layer, bool level)
{
    ArenaMark mark = arena_mark(current_arena);
    Proof proof = {run, NEW_ZEROED(Entrance, run->grammar->program->rules.count)};
    Stray row = {0, level};
    if (layer->definition)
        follow_definition(&proof, layer->grammar, layer->definition, (Entrance){row});
    else
        name_shape(&proof, run->start, &(Terms){0}, row);
    for (int i = 0; i < proof.waiting.count && isfinite(proof.drift); i++) {
        CHECK_FOR_INTERRUPTS();
        const Definition *rule = proof.waiting.items[i];
        proof.entrances[rule->order].waiting = false;
        follow_definition(&proof, run->grammar, rule, proof.entrances[rule->order]);
    }
    arena_release(current_arena, mark);
    return lesser(ceil(proof.drift), ANY_DRIFT);
}
