# `make fuzz` runs each target in test/fuzz under libFuzzer; TESTS="name ..." picks some, SECONDS sets for how long.
# It leaves findings in build/fuzz. Once mended, they go in test/fuzz/corpus/<name>, which `make test` replays,
# and `make sanitize` too.
TEST_TARGETS += replay
.PHONY: fuzz replay replay-sanitized
SECONDS := 600
FUZZ_TARGETS = $(or $(TESTS),$(sort $(basename $(notdir $(wildcard test/fuzz/*.c)))))
FUZZ_HARNESS := test/fuzz/harness/fuzz.c
GEOS_LEAK := test/fuzz/harness/geos_leak.c -Wl,--wrap=GEOSMakeValidWithParams_r
FUZZ_CC = clang $(CPPFLAGS) $(CORE_CFLAGS) -g1 $(SANITIZERS) -fsanitize=float-cast-overflow
-include $(wildcard $(CORE_SOURCES:%.c=build/fuzz/%.d))

fuzz:
	@make/packages $(sort $(BUILD_PACKAGES)) clang libclang-rt-dev
	@$(MAKE) -s $(JOBS) $(FUZZ_TARGETS:%=build/fuzz/%.run)
	for name in $(FUZZ_TARGETS); do mkdir -p build/fuzz/$$name && \
	  build/fuzz/$$name.run -max_total_time=$(SECONDS) -timeout=20 -artifact_prefix=build/fuzz/$$name- \
	    build/fuzz/$$name test/fuzz/corpus/$$name || exit 1; done

build/fuzz/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(FUZZ_CC) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

build/fuzz/core.a: $(CORE_SOURCES:%.c=build/fuzz/%.o)
	rm -f $@ && $(AR) rcs $@ $^

build/fuzz/%.run: test/fuzz/%.c $(FUZZ_HARNESS) build/fuzz/core.a
	$(FUZZ_CC) -fsanitize=fuzzer $(LDFLAGS) -o $@ $(GEOS_LEAK) $^ $(CORE_LIBS)

replay: $(FUZZ_TARGETS:%=build/replay/%)
replay-sanitized: $(FUZZ_TARGETS:%=build/sanitized/replay/%)
replay replay-sanitized:
	@for program in $^; do $$program test/fuzz/corpus/$${program##*/}/* || exit 1; done

sanitize: | $(if $(TESTS),,replay-sanitized)

build/replay/%: test/fuzz/%.c $(FUZZ_HARNESS) test/fuzz/harness/replay.c build/core.a
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CORE_CFLAGS) -Wall -g $(LDFLAGS) -o $@ $^ $(CORE_LIBS)

build/sanitized/replay/%: test/fuzz/%.c $(FUZZ_HARNESS) test/fuzz/harness/replay.c build/sanitized/core.a
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CORE_CFLAGS) $(SANITIZERS) -g $(LDFLAGS) -o $@ $(GEOS_LEAK) $^ $(CORE_LIBS)
