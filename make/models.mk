# Models are read with jansson.
CORE_LIBS += -ljansson
BUILD_PACKAGES += libjansson-dev
