# `make lint` checks the whole tree. `make lint-c FILES="a.c b.h"` checks some of it, and `make format` mends layout.
LINT_PACKAGES += clang-format clang-tidy shellcheck postgresql-%-plpgsql-check
.PHONY: lint lint-c lint-format lint-shell lint-sql lint-docs lint-locks lint-layers format

lint:
	@make/packages $(sort $(BUILD_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES))
	@$(MAKE) -s -k $(JOBS) lint-c lint-shell lint-sql lint-docs lint-locks lint-layers $(LINT_TARGETS)

OWN_FILES = find $(1) -name node_modules -prune -o -type f $(2) -print
C_FILES := $(or $(FILES),$(sort $(shell $(call OWN_FILES,src test,-name '*.[ch]'))))

lint-c: lint-format $(patsubst %,build/tidy/%.ok,$(filter %.c,$(C_FILES)))

lint-format:
	clang-format --dry-run -Werror $(C_FILES)

format:
	clang-format -i $(C_FILES)

# A file is checked again when it or any header has changed.
# The analyser's usual budget of 225,000 nodes for each function takes eight times as long.
build/tidy/%.ok: % .clang-tidy $(filter %.h,$(C_FILES)) | $(GENERATED)
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(CORE_CFLAGS) -Wall $(TIDY_CFLAGS) -Xclang -analyzer-config -Xclang max-nodes=20000 \
	  -isystem $(includedir_server) -isystem $(includedir) 2> $@.log || { cat $@.log; exit 1; }
	@mv $@.log $@

lint-shell:
	@$(call OWN_FILES,$(wildcard .ci debian demo make src test),) | \
	  xargs grep -lIE '^(#!.*\b|# shellcheck shell=)(ba)?sh$$' | xargs shellcheck -x

lint-sql: all
	@found=$$($(TEST_SERVER) psql -XqAt -v ON_ERROR_STOP=1 -f test/lint/extension.sql) && ! echo "$$found" | grep .

lint-layers:
	@test/lint/layers
	@test/lint/layers-faults

lint-docs:
	@test/lint/links

# A lock file that names its registry does not install from another.
lint-locks:
	@! $(call OWN_FILES,src test,-name package-lock.json) | xargs grep -H -m 1 '"resolved"'
