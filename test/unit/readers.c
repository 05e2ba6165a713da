/* Lengths, colours and images as users give them. */
#include "spine.h"

#include "formats/image/image.h"
#include "formats/image/png.h"
#include "geometry/color.h"
#include "formats/text/length.h"

static void lengths_are_read_as_people_write_them(void **state)
{
    static const struct {
        const char *text;
        double metres;
    } cases[] = {{"12", 12},
                 {"12 m", 12},
                 {"12m", 12},
                 {" 5,5 ", 5.5},
                 {"5,125", 5.125},
                 {".5M", 0.5},
                 {"0", 0},
                 {"-1", -1},
                 {"-2 m", -2},
                 {"1e2", 100},
                 {"3 Metres", 3},
                 {"250cm", 2.5},
                 {"40 mm", 0.04},
                 {"~8", 8},
                 {"7\u00a0m", 7},
                 {"40'", 12.192},
                 {"30 ft", 9.144},
                 {"1,250 ft", 381},
                 {"7'4\"", 2.2352},
                 {"7' 4''", 2.2352},
                 {"7'4", 2.2352},
                 {"7 ft 4 in", 2.2352},
                 {"7\u20324\u2033", 2.2352},
                 {"10\"", 0.254},
                 {"237;16", 237},
                 {"1; 3 m", 3}};
    static const char *const nonsense[] = {"",         " ",
                                           "tall",     "m",
                                           "2:5",      "40,41,42",
                                           "1.2.3",    "5 storeys",
                                           "3-4",      "3 4",
                                           "5;",       ";",
                                           "nan",      "inf",
                                           "0x10",     "1e999",
                                           "--1",      "7'4 m",
                                           "12 miles", ".",
                                           ",",        "1234567890123456789012345678901234567890123 m"};
    double metres = 0;
    for (int i = 0; i < COUNT_OF(cases); i++)
        if (!length_parse(cases[i].text, &metres) || fabs(metres - cases[i].metres) > 1e-9)
            fail_msg("'%s' is not read as %g", cases[i].text, cases[i].metres);
    for (int i = 0; i < COUNT_OF(nonsense); i++)
        if (length_parse(nonsense[i], &metres))
            fail_msg("'%s' is read as %g", nonsense[i], metres);
}

static void colours_have_codes_and_names(void **state)
{
    static const char *const cases[][2] = {{"#F80", "#ff8800"},
                                           {" #102030 ", "#102030"},
                                           {"#10203040", "#10203040"},
                                           {"aliceblue", "#f0f8ff"},
                                           {"Yellow-Green", "#9acd32"},
                                           {"transparent", "#00000000"},
                                           {"light_goldenrod_yellow", "#fafad2"}};
    static const char *const nonsense[] = {
        "", "#", "#12", "#12345g", "red;blue", "brick", "a name longer than any colour's name"};
    Color color;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_true(color_parse(cases[i][0], &color));
        assert_string_equal(color_text(color), cases[i][1]);
    }
    for (int i = 0; i < COUNT_OF(nonsense); i++)
        assert_false(color_parse(nonsense[i], &color));
}

static void check_image(void *image)
{
    const Bytes *bytes = image;
    image_check(duplicate(bytes->data, bytes->size, 1), bytes->size);
}

static void assert_only_whole(Bytes image, const char *mime, int width, int height)
{
    ImageHeader header = image_check(image.data, image.size);
    assert_string_equal(header.mime, mime);
    assert_true(header.width == width && header.height == height);
    Failure failure;
    while (image.size-- > 0)
        assert_false(attempt(check_image, &image, &failure));
}

static void a_png_must_be_whole_and_small(void **state)
{
    Bytes png = {0};
    picture_write_png(&png, NEW_ZEROED(Color, 15), 5, 3);
    assert_only_whole(png, "image/png", 5, 3);
    png.data[21] = 1;
    assert_refused(check_image, &png, FAULT_LIMIT, "5 by 65539 pixels");
    png.size = MAX_IMAGE_BYTES + 1;
    png.data = allocate_zeroed(png.size, 1);
    assert_refused(check_image, &png, FAULT_LIMIT, "64 MB");
}

static void a_jpeg_must_be_whole_and_of_a_common_kind(void **state)
{
    /* A comment that holds an end marker, a padded frame of 300 by 2, and a scan. */
    char jpeg[] =
        "\xff\xd8\xff\xfe\0\4\xff\xd9\xff\xff\xc2\0\13\10\0\2\1\54\1\1\21\0\xff\xda\0\2\1\2\xff\xd9";
    Bytes bytes = {jpeg, sizeof jpeg - 1, 0};
    assert_only_whole(bytes, "image/jpeg", 300, 2);
    jpeg[10] = '\xc3';
    assert_refused(check_image, &bytes, FAULT_CORRUPT, "baseline and progressive");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(lengths_are_read_as_people_write_them), ARENA_TEST(colours_have_codes_and_names),
        ARENA_TEST(a_png_must_be_whole_and_small), ARENA_TEST(a_jpeg_must_be_whole_and_of_a_common_kind)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
