# The update scripts, made from the install script and from sql/updates/. See "Releasing" in docs/developing.md.
BY_HAND = $(sort $(wildcard sql/updates/$(1)/*.sql))

build/replace.sql: build/pg3d--$(RELEASE).sql sql/updates/definitions.sed sql/updates/replace.sql
	sed -Ef sql/updates/definitions.sed $< | sed -e '/^@DEFINITIONS@$$/{r /dev/stdin' -e 'd}' sql/updates/replace.sql > $@

build/pg3d--%--$(RELEASE).sql: build/replace.sql sql/updates/begin.sql $(wildcard sql/updates/*/ sql/updates/*/*.sql)
	cat sql/updates/begin.sql $(filter-out %.after.sql,$(call BY_HAND,$*)) $< $(filter %.after.sql,$(call BY_HAND,$*)) > $@

# The test makes each earlier release's project with that release's library. Checkouts may share this folder.
BUILT_RELEASES ?= build/releases
TEST_TARGETS += test-update
.PHONY: test-update

$(BUILT_RELEASES)/%/pg3d.so:
	@if git cat-file -e $(COMMIT_$*) 2>/dev/null; then \
	  mkdir -p $(@D) && git archive $(COMMIT_$*) | tar -xC $(@D) && $(MAKE) -s $(JOBS) -C $(@D) WERROR= pg3d.so; fi

test-update: all build/replace.sql $(EARLIER:%=$(BUILT_RELEASES)/%/pg3d.so)
	@$(TEST_SERVER) test/lifecycle/update $(BUILT_RELEASES) $(EARLIER)
	@$(TEST_SERVER) test/lifecycle/programs $(BUILT_RELEASES) $(EARLIER)
