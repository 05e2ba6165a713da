# What .ci/run does first, so that the stages it runs side by side only read what they share.
.PHONY: ci-deps ci-build

ci-deps:
	@make/packages $(sort $(BUILD_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES) $(DEB_PACKAGES))

ci-build: build/studio/index.html test/export/node_modules/.package-lock.json $(OBJS)
	@$(MAKE) -s all
