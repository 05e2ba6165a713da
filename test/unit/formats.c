/* What the writers share: how numbers are spelt, which solids are closed, and GLB's size limit. */
#include "spine.h"

#include "formats/gltf/gltf.h"
#include "analysis/objects/types.h"
#include "formats/text/spelling.h"

static void numbers_are_spelt_as_printf_would(void **state)
{
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        int places = i % 10;
        double scale = pow(10, places), value = rint(between(&seed, -1, 1) * pow(10, i % 13)) / scale + 0.0;
        char *want = text_printf("%.*f", places, value), *end = want + strlen(want);
        while (places && end[-1] == '0')
            end--;
        end[end[-1] == '.' ? -1 : 0] = '\0';
        Bytes decimal = {0}, whole = {0};
        put_decimal(&decimal, value, places);
        assert_string_equal(bytes_text(&decimal), want);
        long long integer = i == 0 ? INT64_MIN : i == 1 ? INT64_MAX : llrint(value * scale);
        put_integer(&whole, integer);
        assert_string_equal(bytes_text(&whole), text_printf("%lld", integer));
    }
}

static void symbols_tell_by_whole_words(void **state)
{
    assert_int_equal(purpose_of_symbol("FrontDoor"), FOR_DOOR);
    assert_int_equal(purpose_of_symbol("Roof_windows2"), FOR_WINDOW);
    assert_int_equal(purpose_of_symbol("WindowSill"), FOR_LEDGE);
    assert_int_equal(purpose_of_symbol("Outdoor"), FOR_ANY);
    assert_int_equal(purpose_of_symbol("Wallpaper"), FOR_ANY);
}

static uint64_t discard(Output *output, const void *data, size_t size)
{
    return 0;
}

static void add_megabytes(void *megabytes)
{
    enum { PIECE = 8 };
    Scene scene = {0};
    Output nowhere = {.spill = discard};
    Gltf gltf = gltf_begin(&scene, &nowhere);
    const char *piece = allocate(PIECE << 20, 1);
    for (int done = 0; done < *(int *)megabytes; done += PIECE)
        gltf_add_view(&gltf, piece, PIECE << 20);
    assert_true(current_arena->held < 16 << 20);
}

static void a_glb_past_4_gb_is_refused_with_the_way_out(void **state)
{
    add_megabytes(&(int){4088});
    assert_refused(add_megabytes, &(int){4096}, FAULT_LIMIT, "export '3dtiles'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(numbers_are_spelt_as_printf_would),
        ARENA_TEST(symbols_tell_by_whole_words),
        ARENA_TEST(a_glb_past_4_gb_is_refused_with_the_way_out),
    };
    return cmocka_run_group_tests_name("formats", tests, NULL, NULL);
}
