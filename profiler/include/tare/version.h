/* The version of these headers. CMakeLists.txt reads the project's version from here. */

#ifndef TARE_VERSION_H
#define TARE_VERSION_H

#define TARE_VERSION_MAJOR 0
#define TARE_VERSION_MINOR 3
#define TARE_VERSION_PATCH 0

/* For comparisons in #if. Version 1.2.3 is 10203. */
#define TARE_VERSION (TARE_VERSION_MAJOR * 10000 + TARE_VERSION_MINOR * 100 + TARE_VERSION_PATCH)

#define TARE_DETAIL_DOTTED(major, minor, patch) #major "." #minor "." #patch
#define TARE_DETAIL_VERSION(major, minor, patch) TARE_DETAIL_DOTTED(major, minor, patch)
#define TARE_VERSION_STRING \
    TARE_DETAIL_VERSION(TARE_VERSION_MAJOR, TARE_VERSION_MINOR, TARE_VERSION_PATCH)

#endif
