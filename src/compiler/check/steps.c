/* Checks successors and the definitions that hold them. */
#include <stdlib.h>

#include "compiler/check/check.h"
#include "base/bytes.h"

enum { UNEVEN = -1 };

static int check_steps(Checker *checker, const Steps *steps, int pushed);

static void check_operands(Checker *checker, Term *call)
{
    each_item (operand, call->operands) {
        check_term(checker, *operand);
        call->uses |= (*operand)->uses;
    }
}

/* Smoothing is of the whole shape, yet its sizes may be each polygon's own: that makes two steps. */
static void smooth_then_map(Step *step)
{
    Step *smooth = COPY(Step, step, 1), *map = COPY(Step, step, 1);
    smooth->term = term_new(TERM_CALL, step->at, step->term->text, step->term->kind);
    smooth->term->builtin = &builtins()[BUILTIN_surface_optimize];
    map->term->builtin = &builtins()[BUILTIN_map_overhead];
    Arm both = {.at = step->at, .test = term_new(TERM_LITERAL, step->at, "true", KIND_BOOLEAN)};
    seq_push(both.steps, smooth);
    seq_push(both.steps, map);
    *step = (Step){.type = STEP_IF, .at = step->at, .arms = {COPY(Arm, &both, 1), 1, 1}};
}

static void check_operation(Checker *checker, Step *step)
{
    Term *call = step->term;
    if (call->type != TERM_CALL)
        return;
    each_item (operand, call->operands)
        check_term(checker, *operand);
    Term *last = call->operands.count ? call->operands.items[call->operands.count - 1] : NULL;
    if (last && last->kind == KIND_BOOLEAN && (!last->label || strcmp(last->label, "condition") == 0))
        step->condition = call->operands.items[--call->operands.count];
    each_item (operand, call->operands)
        call->uses |= (*operand)->uses;

    if (strstr(lower_case(call->text), "source") && strncmp(lower_case(call->text), "load", 4) == 0) {
        program_error(checker->program, call->at, "a source is loaded only at the start of a layer");
        return;
    }
    checker->condition = step->condition;
    resolve_builtin(checker, call, true);
    checker->condition = NULL;
    note_tags(checker, step);
    /* A number that reads no polygon counts once, though `attr` makes the operation loop over them. */
    if (call->builtin == &builtins()[BUILTIN_report_number] && !(call->uses & USES_POLYGON)) {
        call->builtin = &builtins()[BUILTIN_report_once];
        seq_push(call->operands,
                 term_new(TERM_LITERAL, call->at, text_printf("%d", call->at.offset), KIND_INTEGER));
    }
    Role role = call->builtin ? call->builtin->role : ROLE_VERTEX_OP;
    if (role == ROLE_VERTEX_OP)
        return;
    bool own_sizes =
        call->builtin == &builtins()[BUILTIN_surface_optimize_tiled] && call->uses & USES_POLYGON;
    restrict_term(checker, call, role == ROLE_SHAPE_OP && !own_sizes ? OF_SHAPE : OF_POLYGON,
                  text_printf("in the arguments of %s", call->text));
    if (step->condition)
        restrict_term(checker, step->condition, OF_POLYGON,
                      text_printf("in the condition of %s", call->text));
    if (own_sizes)
        smooth_then_map(step);
}

static void check_name(Checker *checker, Step *step)
{
    Term *call = step->term;
    if (call->type != TERM_CALL)
        return;
    check_operands(checker, call);
    restrict_term(checker, call, checker->allowed, "in a symbol's arguments, except after %each");
    if (call->operands.count > MAX_PARAMETERS) {
        program_error(checker->program, call->at, "this passes the limit of %d arguments", MAX_PARAMETERS);
        return;
    }
    seq_push(*(checker->inlining ? &checker->definition->inlines : &checker->definition->makes), call->text);
    Definition *rules = dictionary_get(&checker->program->symbols, call->text);
    if (rules)
        resolve_definition(checker, call, rules);
    Builtins alike = !rules && call->operands.count ? builtins_named(call->text) : (Builtins){0};
    each_item (builtin, alike)
        if ((*builtin)->role != ROLE_FUNCTION) {
            program_warning(checker->program, call->at, "%s is a symbol, for its capital; did you mean %s?",
                            call->text, (*builtin)->names.items[0]);
            break;
        }
}

static void check_assignment(Checker *checker, Step *step)
{
    enum { MAX_LOCALS = 1000 };
    if (checker->visible.count >= checker->definition->arity + MAX_LOCALS) {
        program_error(checker->program, step->at, "this passes the limit of %d local values", MAX_LOCALS);
        return;
    }
    check_term(checker, step->term);
    require_type(checker, step->term);
    restrict_term(checker, step->term, checker->allowed, "in a local value");
    step->slot = checker->definition->variables.count;
    /* A local has no default, so that field marks one that stands for an integer attribute. */
    seq_push(
        checker->definition->variables,
        (Parameter){.name = step->name, .kind = step->term->kind, .fallback = step->term->whole ? "" : NULL});
    seq_push(checker->visible, step->slot);
}

static void check_weights(Checker *checker, const Step *step)
{
    double sum = 0;
    bool constant = true;
    each_item (arm, step->arms) {
        if (!arm->test)
            continue;
        check_term(checker, arm->test);
        restrict_term(checker, arm->test, checker->allowed, "in a weight, which decides for the whole shape");
        arm->test = term_as(checker, arm->test, KIND_FLOAT, "a weight");
        constant &= arm->test->type == TERM_LITERAL && arm->test->text;
        sum += constant ? strtod(arm->test->text, NULL) : 0;
    }
    if (!constant)
        return;
    if (sum > 101 + 1e-9)
        program_error(checker->program, step->at, "these weights sum to %g%%; make them sum to 100%%", sum);
    else if (sum < 99 - 1e-9 && step->arms.items[step->arms.count - 1].test)
        program_error(checker->program, step->at,
                      "these weights sum to %g%%; make them sum to 100%%, or add an ELSE for the rest", sum);
}

/* A value that a branch names again, and does not read, was meant for the steps after the branch. */
static void warn_of_lost_values(Checker *checker, const Steps *branch)
{
    const Parameter *variables = checker->definition->variables.items;
    each_item (step, *branch) {
        if ((*step)->type != STEP_ASSIGN || (*step)->at.file->depth > 0 || checker->program->errors ||
            variables[(*step)->slot].read)
            continue;
        each_item (slot, checker->visible)
            if (text_equal(variables[*slot].name, (*step)->name)) {
                program_warning(
                    checker->program, (*step)->at,
                    "this %s ends with its branch, unread; to choose a value, write %s := IF ... ENDIF",
                    (*step)->name, (*step)->name);
                break;
            }
    }
}

/* Returns how many shapes are pushed after it, or UNEVEN if that depends on the branch taken. */
static int check_branches(Checker *checker, const Step *step, int pushed)
{
    int after = pushed;
    const struct Tag *before = checker->own_tags, *tags = before;
    each_item (arm, step->arms) {
        checker->own_tags = before;
        if (arm->test && step->type == STEP_IF) {
            check_condition(checker, arm->test);
            restrict_term(checker, arm->test, checker->allowed,
                          "in an IF, which decides for the whole shape");
        }
        int left = check_steps(checker, &arm->steps, pushed);
        warn_of_lost_values(checker, &arm->steps);
        after = arm == step->arms.items || left == after ? left : UNEVEN;
        tags = tags_of_either(tags, checker->own_tags, before);
    }
    checker->own_tags = tags;
    bool optional = step->type == STEP_IF && step->arms.items[step->arms.count - 1].test;
    return optional && after != pushed ? UNEVEN : after;
}

static void warn_of_lost_work(Checker *checker, const Steps *steps)
{
    const Step *last = steps->count ? steps->items[steps->count - 1] : NULL;
    if (!last || last->at.file->depth > 0)
        return;
    if (last->type == STEP_OPERATION && last->term->builtin && !(last->term->builtin->flags & TELLS))
        program_warning(checker->program, last->term->at, "%s has no effect, since no symbol follows it",
                        last->term->text);
    else if (last->type == STEP_HAND_DOWN || last->type == STEP_INLINE)
        program_warning(checker->program, last->at, "%s has no effect, since no symbol follows it",
                        last->type == STEP_INLINE ? "INLINE" : text_printf("setting @%s", last->name));
}

/* A successor within a selector or INLINE has a working copy of its own. */
static void check_inner_successor(const Checker *checker, const Steps *steps, int allowed, bool inlining)
{
    Checker inner = *checker;
    inner.allowed = allowed;
    inner.inlining = inlining;
    check_steps(&inner, steps, 0);
    warn_of_lost_work(&inner, steps);
}

static bool names_anything(const Steps *steps)
{
    each_item (step, *steps) {
        if ((*step)->type == STEP_NAME || (*step)->type == STEP_NIL || (*step)->type == STEP_SELECT)
            return true;
        each_item (arm, (*step)->arms)
            if ((*step)->type != STEP_INLINE && names_anything(&arm->steps))
                return true;
    }
    return false;
}

/* A successor that names nothing, or goes on after its last name, gives its working copy under no symbol. */
static void name_what_is_left(Steps *steps, Place at)
{
    StepType last = steps->count ? steps->items[steps->count - 1]->type : STEP_OPERATION;
    if (last == STEP_OPERATION || last == STEP_INLINE || !names_anything(steps))
        seq_push(*steps, COPY(Step, (&(Step){STEP_NAME, at, term_new(TERM_CALL, at, "", KIND_UNKNOWN)}), 1));
}

static void check_selector(Checker *checker, const Step *step)
{
    each_item (arm, step->arms) {
        if (arm->test) {
            check_condition(checker, arm->test);
            restrict_term(checker, arm->test, OF_POLYGON, "in a selector, which chooses polygons");
        }
        bool has_polygon = arm->grouping == GROUP_EACH || arm->grouping == GROUP_PIECE;
        if (checker->inlining)
            name_what_is_left(&arm->steps, arm->at);
        check_inner_successor(checker, &arm->steps, has_polygon ? OF_POLYGON : OF_SHAPE, checker->inlining);
    }
}

static void check_inline(Checker *checker, const Step *step)
{
    each_item (arm, step->arms) {
        name_what_is_left(&arm->steps, step->at);
        check_inner_successor(checker, &arm->steps, checker->allowed, true);
    }
    note_tags(checker, step);
}

static int check_step(Checker *checker, Step *step, int pushed)
{
    switch (step->type) {
    case STEP_OPERATION: check_operation(checker, step); break;
    case STEP_NAME: check_name(checker, step); break;
    case STEP_HAND_DOWN: check_hand_down(checker, step); break;
    case STEP_INLINE: check_inline(checker, step); break;
    case STEP_ASSIGN: check_assignment(checker, step); break;
    case STEP_SELECT: check_selector(checker, step); break;
    case STEP_STOC: check_weights(checker, step); return check_branches(checker, step, pushed);
    case STEP_IF: return check_branches(checker, step, pushed);
    case STEP_PUSH:
    case STEP_POP:
        if (pushed == UNEVEN)
            program_error(checker->program, step->at, "the branches before this do not PUSH and POP alike");
        else if (step->type == STEP_POP && pushed == 0)
            program_error(checker->program, step->at, "this POP has no PUSH before it");
        if (step->type == STEP_PUSH)
            return step->slot = (pushed > 0 ? pushed : 0) + 1;
        step->slot = pushed;
        return pushed > 0 ? pushed - 1 : 0;
    case STEP_NIL: break;
    }
    return pushed;
}

static int check_steps(Checker *checker, const Steps *steps, int pushed)
{
    int visible = checker->visible.count;
    SEQ(const struct Tag *) saved = {0};
    each_item (step, *steps) {
        if ((*step)->type == STEP_PUSH)
            seq_push(saved, checker->own_tags);
        else if ((*step)->type == STEP_POP && saved.count)
            checker->own_tags = saved.items[--saved.count];
        if (checker->program->errors <= MAX_MESSAGES)
            pushed = check_step(checker, *step, pushed);
    }
    checker->visible.count = visible;
    return pushed;
}

/* Whether a term has the same value for a polygon whatever other rows are in the shape. */
static bool is_row_local(const Term *term, bool per_polygon)
{
    per_polygon |= term && term->uses & (USES_POLYGON | USES_ROW);
    return !term || (!(term->uses & USES_SHAPE) && (per_polygon || !(term->uses & USES_CHANCE)));
}

static bool works_by_row(const Steps *steps)
{
    each_item (each, *steps) {
        const Step *step = *each;
        if (step->type == STEP_NAME || step->type == STEP_STOC || step->type == STEP_INLINE ||
            !is_row_local(step->term, false) || !is_row_local(step->condition, false) ||
            (step->type == STEP_OPERATION && step->term->builtin &&
             step->term->builtin->role == ROLE_SHAPE_OP))
            return false;
        each_item (arm, step->arms) {
            if (!is_row_local(arm->test, step->type == STEP_SELECT))
                return false;
            if (step->type == STEP_IF || arm->grouping == GROUP_ALL
                    ? !works_by_row(&arm->steps)
                    : arm_only_names(arm) && !is_row_local(arm->steps.items[0]->term, true))
                return false;
        }
    }
    return true;
}

void check_layer(Checker *checker, Definition *layer)
{
    Term *load = layer->steps.count && layer->steps.items[0]->type == STEP_OPERATION
                     ? layer->steps.items[0]->term
                     : NULL;
    if (load && load->type == TERM_CALL) {
        check_operands(checker, load);
        restrict_term(checker, load, 0, "before a source is loaded");
        int errors = checker->program->errors;
        resolve_builtin(checker, load, true);
        if (checker->program->errors > errors || !load->builtin)
            return;
    }
    if (!load || !load->builtin || strcmp(load->builtin->topic, "loading") != 0) {
        program_error(checker->program, layer->at, "a layer starts with loadSource or loadCustomSource");
        return;
    }
    layer->value = load;
    layer->steps = (Steps){layer->steps.items + 1, layer->steps.count - 1, 0};
    check_steps(checker, &layer->steps, 0);
    layer->by_row = works_by_row(&layer->steps);
    if (layer->makes.count == 0)
        program_error(checker->program, load->at,
                      "this layer names no shape; end it with { true %%row : Symbol }");
}

void check_rule(Checker *checker, Definition *rule)
{
    check_steps(checker, &rule->steps, 0);
    warn_of_lost_work(checker, &rule->steps);
}
