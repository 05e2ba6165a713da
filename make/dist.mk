# `make dist` packs the last commit for PGXN. `make deb` builds Debian packages from that archive.
DIST := pg3d-$(RELEASE)
DEB_PACKAGES := build-essential debhelper fakeroot unzip
LINT_TARGETS += lint-release
.PHONY: dist deb lint-release

# The archive brings the studio's page ready bundled, so that building from it needs no Node.
dist: build/studio/index.html
	git archive --prefix=$(DIST)/studio-page/ $$(printf -- '--add-file=%s ' build/studio/*) \
	  --prefix=$(DIST)/ --output=$(DIST).zip HEAD

deb: dist
	@make/packages $(sort $(BUILD_PACKAGES) $(DEB_PACKAGES))
	rm -rf build/deb && mkdir -p build/deb && unzip -q $(DIST).zip -d build/deb
	cd build/deb/$(DIST) && version=$$($(PG_CONFIG) --version | grep -oE '[0-9]+' | head -n 1) && \
	  sed -e "s/@BUILD_DEPENDS@/$$(echo $(sort $(BUILD_PACKAGES)) | sed 's/ /, /g')/" -e "s/%/$$version/g" \
	    debian/control.in > debian/control && MAKEFLAGS= dpkg-buildpackage -b -uc -us
	cp $$(ls build/deb/*.deb | grep -v dbgsym) .

# Each of these names the release in its own way.
lint-release:
	test "$$(grep -c '"version": "$(RELEASE)"' META.json)" -ge 2
	head -n 1 debian/changelog | grep -qF '($(RELEASE))'
