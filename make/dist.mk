# `make dist` packs the last commit for PGXN. `make deb` builds Debian packages from that archive.
DIST := pg3d-$(RELEASE)
DEB_PACKAGES := build-essential debhelper fakeroot unzip
LINT_TARGETS += lint-release
.PHONY: dist deb lint-release

# The archive brings the studio's page ready bundled, so that building from it needs no Node.
dist: build/studio/index.html
	git archive --prefix=$(DIST)/studio-page/ $$(printf -- '--add-file=%s ' build/studio/*) \
	  --prefix=$(DIST)/ --output=$(DIST).zip HEAD

# Whoever builds the packages is their maintainer, by Debian's usual variables.
deb: export MAINTAINER = $(or $(DEBFULLNAME),$(shell id -un)) <$(or $(DEBEMAIL),$(shell id -un)@localhost)>
deb: dist
	@make/packages $(sort $(BUILD_PACKAGES) $(DEB_PACKAGES))
	rm -rf build/deb && mkdir -p build/deb && unzip -q $(DIST).zip -d build/deb
	cd build/deb/$(DIST) && version=$$($(PG_CONFIG) --version | grep -oE '[0-9]+' | head -n 1) && \
	  sed -e "s/@BUILD_DEPENDS@/$$(echo $(sort $(BUILD_PACKAGES)) | sed 's/ /, /g')/" -e "s/%/$$version/g" \
	    -e "s|@MAINTAINER@|$$MAINTAINER|" debian/control.in > debian/control && \
	  printf 'pg3d ($(RELEASE)) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' \
	    "$$MAINTAINER" "$$(date -R)" > debian/changelog && MAKEFLAGS= dpkg-buildpackage -b -uc -us
	cp $$(ls build/deb/*.deb | grep -v dbgsym) .

lint-release:
	test "$$(grep -c '"version": "$(RELEASE)"' META.json)" -ge 2
