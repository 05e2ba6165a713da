# The extension, through PGXS. Every other target stands in make/, a file for each.
RELEASE := $(shell sed -n "s/default_version = '\(.*\)'/\1/p" pg3d.control)
# The releases that can be updated to this one.
EARLIER := 0.1.0
COMMIT_0.1.0 := af474a36194241b15852018cb6dac0175ce4066d
export PG_CONFIG ?= pg_config
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

# For the targets that start a make of their own: every core, unless the caller said how many.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# Debian's names for what the build needs; % is PostgreSQL's version.
BUILD_PACKAGES := gcc libc6-dev bison flex postgresql-% postgresql-server-dev-% postgresql-%-postgis-3 \
	libgeos-dev libproj-dev libpng-dev libjpeg-dev libmeshoptimizer-dev libcglm-dev libjansson-dev libembree-dev

# These need no server, so the unit tests, the fuzzers and the build's own tools link them too.
sources_in = $(sort $(shell find $(1) -name tools -prune -o -name '*.c' -print))
CORE_SOURCES := $(call sources_in,$(addprefix src/,base geometry modelling analysis formats compiler)) \
	build/parser.c build/scanner.c
SERVER_SOURCES := $(call sources_in,src/server)
CORE_OBJECTS := $(CORE_SOURCES:%.c=build/objects/%.o)
GENERATED := build/builtins.inc build/parser.h

# Geometry must not differ between machines, so floating point is left as written.
CORE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -Isrc -Ibuild -ffp-contract=off -fno-math-errno $(WERROR)
CORE_LIBS := -lgeos_c -lproj -lpng -ljpeg -lmeshoptimizer -ljansson -ldl -lm

MODULE_big = pg3d
EXTENSION = pg3d
OBJS = $(CORE_OBJECTS) $(SERVER_SOURCES:%.c=build/objects/%.o)
DATA_built = build/pg3d--$(RELEASE).sql $(EARLIER:%=build/pg3d--%--$(RELEASE).sql)
REGRESS = $(or $(TESTS),$(sort $(basename $(notdir $(wildcard test/sql/*.sql)))))
REGRESS_OPTS = --inputdir=test --load-extension=postgis --load-extension=pg3d
PG_CFLAGS = $(CORE_CFLAGS) -fvisibility=hidden -MMD -MP -Wno-declaration-after-statement
SHLIB_LINK = $(CORE_LIBS)
EXTRA_CLEAN = build
override with_llvm = no

PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifneq ($(wildcard $(shell $(PG_CONFIG) --includedir-server 2>/dev/null)/postgres.h),)
include $(PGXS)
else
all install:
	$(error PostgreSQL's server headers are missing; `make deps` installs all that the build needs)
endif

.PHONY: deps
deps:
	@make/packages $(sort $(BUILD_PACKAGES))

build/objects/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(CPPFLAGS) -c -o $@ $<
-include $(OBJS:.o=.d)

build/parser.c: src/compiler/syntax/parser.y
	@mkdir -p build
	bison -Wall -Werror --defines=build/parser.h -o $@ $<
build/parser.h: build/parser.c ;

build/scanner.c: src/compiler/syntax/scanner.l
	@mkdir -p build
	flex -o $@ $<

build/builtins.inc: src/compiler/builtins $(wildcard src/compiler/builtins/*.def)
	@mkdir -p build
	{ echo '#define FUNCTION(id, ...) BUILTIN(id, ROLE_FUNCTION, __VA_ARGS__)'; \
	  for role in POLYGON_OP SHAPE_OP VERTEX_OP; do \
	    echo "#define $$role(id, ...) BUILTIN(id, ROLE_$$role, __VA_ARGS__, NULL)"; done; \
	  for topic in $(sort $(basename $(notdir $(filter %.def,$^)))); do \
	    printf '#define TOPIC "%s"\n#include "compiler/builtins/%s.def"\n#undef TOPIC\n' $$topic $$topic; done; \
	  printf '#undef %s\n' FUNCTION POLYGON_OP SHAPE_OP VERTEX_OP; } > $@

build/core.a: $(CORE_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

build/declare: src/compiler/tools/declare.c build/core.a
	$(CC) $(CORE_CFLAGS) $(LDFLAGS) -o $@ $^ $(CORE_LIBS)

build/builtins.sql: build/declare
	$< > $@

# A rule set is a file, or a folder of files that are joined in order.
LIBRARY := $(sort $(wildcard grammar/library/*))
build/library.sql: $(wildcard grammar/library grammar/library/*/*) $(LIBRARY) | $(GENERATED)
	for file in $(LIBRARY); do \
	  printf "INSERT INTO pg3d_core.library VALUES ('%s', \$$library\$$" $$(basename $$file .pg3d); \
	  cat $$(find $$file -name '*.pg3d' | sort); echo '$$library$$);'; done > $@

# The topics' SQL as sql/order lists it, the built-ins, the library's sources, and last what needs all of those.
SQL_BEFORE := $(patsubst %,sql/%.sql,$(shell cat sql/order))
SQL_AFTER := build/builtins.sql build/library.sql $(sort $(wildcard sql/library/*.sql)) sql/core/owners.sql
build/pg3d--$(RELEASE).sql: $(SQL_BEFORE) $(SQL_AFTER)
	cat $^ > $@

include $(sort $(wildcard make/*.mk))
