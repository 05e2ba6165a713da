# `make test` runs everything. `make unit`, `make sanitize` and `make regress` take TESTS="name ...".
TEST_PACKAGES += libcmocka-dev
.PHONY: test unit sanitize regress expected

# What follows the set-up runs in a new make, which sees a PGXS that has only just been installed.
test:
	@make/packages $(sort $(BUILD_PACKAGES) $(TEST_PACKAGES))
	@$(MAKE) -s $(JOBS) all $(UNIT_TESTS:%=build/unit/%)
	@$(MAKE) -s -k -j1 unit regress $(TEST_TARGETS)

UNIT_TESTS = $(or $(TESTS),$(sort $(basename $(notdir $(wildcard test/unit/*.c)))))
STANDALONE_CFLAGS = $(CPPFLAGS) $(CORE_CFLAGS) -Wall -g -MMD -MP
run_each = @status=0; for program in $^; do $$program || status=1; done; exit $$status
-include $(wildcard build/unit/*.d build/sanitized/*/*.d $(CORE_SOURCES:%.c=build/sanitized/%.d))

unit: $(UNIT_TESTS:%=build/unit/%)
	$(run_each)

build/unit/%: test/unit/%.c build/core.a
	@mkdir -p $(@D)
	$(CC) $(STANDALONE_CFLAGS) -O1 $(LDFLAGS) -o $@ $< build/core.a $(CORE_LIBS) -lcmocka

# With ARENA_EXACT each allocation is a block of its own, so that an overrun is seen.
SANITIZERS := -O1 -DARENA_EXACT -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

sanitize: $(UNIT_TESTS:%=build/sanitized/unit/%)
	$(run_each)

build/sanitized/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(STANDALONE_CFLAGS) $(SANITIZERS) -c -o $@ $<

build/sanitized/core.a: $(CORE_SOURCES:%.c=build/sanitized/%.o)
	rm -f $@ && $(AR) rcs $@ $^

build/sanitized/unit/%: test/unit/%.c build/sanitized/core.a
	@mkdir -p $(@D)
	$(CC) $(STANDALONE_CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $< build/sanitized/core.a $(CORE_LIBS) -lcmocka

TEST_SERVER := test/tools/server -c fsync=off
PG_REGRESS = $(TEST_SERVER) -c track_functions=all test/tools/list-calls build/regress/called \
	$(dir $(PGXS))../test/regress/pg_regress --bindir= --dbname=regression \
	--inputdir=build/regress --outputdir=build/regress --load-extension=postgis --load-extension=pg3d $(REGRESS)

build/regress:
	mkdir -p $@ && ln -s ../../test/sql ../../expected $@

regress: all | build/regress
	@$(PG_REGRESS) || { cat build/regress/regression.diffs; exit 1; }

# Takes what the named tests print as right. Read it with `git diff`.
expected: all | build/regress
	$(if $(TESTS),,$(error name the tests, as in `make expected TESTS=sources`))
	@touch $(TESTS:%=expected/%.out)
	@$(PG_REGRESS) || cp $(TESTS:%=build/regress/results/%.out) expected

# Dumps and restores, replication, and stored formats.
LIFECYCLE := test-restore test-formats test-encodings test-watchers
TEST_TARGETS += $(LIFECYCLE)
.PHONY: $(LIFECYCLE) fixture

test-watchers: TEST_SERVER += -c wal_level=logical
$(LIFECYCLE): test-%: all
	@$(TEST_SERVER) test/lifecycle/$*

fixture: all
	@$(TEST_SERVER) test/lifecycle/make-fixture
