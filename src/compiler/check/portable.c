/* Finds the rules that make the same of a shape wherever it stands, so that like shapes can share a
 * derivation. */
#include "compiler/check/check.h"

/* Any other built-in may read a position, a neighbour, the ground or the path, or tell the user something. */
static bool builtin_is_portable(const Builtin *builtin)
{
    static const char *topics[] = {"arrays", "control", "maths",  "operators",
                                   "tags",   "text",    "values", "vectors"};
    static const bool others[BUILTIN_COUNT] = {[BUILTIN_extrude] = true,
                                               [BUILTIN_extrude_along] = true,
                                               [BUILTIN_slice_x] = true,
                                               [BUILTIN_slice_y] = true,
                                               [BUILTIN_repeat_x] = true,
                                               [BUILTIN_repeat_y] = true,
                                               [BUILTIN_rhythm_x] = true,
                                               [BUILTIN_rhythm_y] = true,
                                               [BUILTIN_floating_size] = true,
                                               [BUILTIN_relative_size] = true,
                                               [BUILTIN_translate] = true,
                                               [BUILTIN_translate_by] = true,
                                               [BUILTIN_box_sized] = true,
                                               [BUILTIN_cylinder_sized] = true,
                                               [BUILTIN_cone_sized] = true,
                                               [BUILTIN_sphere_sized] = true,
                                               [BUILTIN_color] = true,
                                               [BUILTIN_material] = true,
                                               [BUILTIN_set_texture] = true,
                                               [BUILTIN_set_uv] = true,
                                               [BUILTIN_set_uv_stretched] = true,
                                               [BUILTIN_rgba] = true,
                                               [BUILTIN_rgba_of_text] = true,
                                               [BUILTIN_mix_colors] = true,
                                               [BUILTIN_shade] = true,
                                               [BUILTIN_scope_of_shape] = true,
                                               [BUILTIN_scope_of_polygon] = true,
                                               [BUILTIN_width] = true,
                                               [BUILTIN_y_size] = true,
                                               [BUILTIN_z_size] = true,
                                               [BUILTIN_height] = true,
                                               [BUILTIN_normal_of_scope] = true,
                                               [BUILTIN_normal_of_polygon] = true,
                                               [BUILTIN_area_of_shape] = true,
                                               [BUILTIN_area_of_polygon] = true,
                                               [BUILTIN_first_polygon] = true,
                                               [BUILTIN_num_polygons] = true,
                                               [BUILTIN_color_of_polygon] = true,
                                               [BUILTIN_texture_of_shape] = true,
                                               [BUILTIN_texture_of_polygon] = true,
                                               [BUILTIN_attr_text] = true,
                                               [BUILTIN_attr_float] = true,
                                               [BUILTIN_attr_boolean] = true,
                                               [BUILTIN_attr_color] = true};
    return others[builtin - builtins()] ||
           (names_hold(&(Names){topics, COUNT_OF(topics), 0}, builtin->topic) &&
            !(builtin->flags & (CHANCE | TELLS)));
}

static bool term_is_portable(const Term *term)
{
    if (!term)
        return true;
    bool portable =
        term->type != TERM_SQL_CALL && (!term->builtin || builtin_is_portable(term->builtin)) &&
        (!term->definition || term->definition->type == DEFINE_ATTRIBUTE || term->definition->portable);
    each_item (operand, term->operands)
        portable = portable && term_is_portable(*operand);
    return portable;
}

static bool steps_are_portable(const Steps *steps)
{
    each_item (step, *steps) {
        if ((*step)->type == STEP_STOC || (*step)->type == STEP_INLINE || !term_is_portable((*step)->term) ||
            !term_is_portable((*step)->condition))
            return false;
        each_item (arm, (*step)->arms)
            if (arm->grouping == GROUP_PIECE || !term_is_portable(arm->test) ||
                !steps_are_portable(&arm->steps))
                return false;
    }
    return true;
}

/* Last first, since a rule mostly names those below it. Returns whether any lost its mark. */
static bool strike_out(const Definitions *definitions)
{
    bool any = false;
    for (int i = definitions->count - 1; i >= 0; i--) {
        Definition *definition = definitions->items[i];
        if (definition->portable &&
            !(term_is_portable(definition->value) && steps_are_portable(&definition->steps)))
            definition->portable = false, any = true;
    }
    return any;
}

static void mark_all(const Definitions *definitions, bool portable)
{
    each_item (definition, *definitions)
        (*definition)->portable = portable;
}

void find_portable(const Program *program)
{
    enum { MAX_ROUNDS = 100 };
    mark_all(&program->functions, true);
    mark_all(&program->rules, true);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        poll_host();
        bool changed = strike_out(&program->functions);
        if (!strike_out(&program->rules) && !changed)
            return;
    }
    mark_all(&program->rules, false);
}
