#!/usr/bin/env bash
# Usage: check_libraries.sh LIBRARY...
# Fails if one needs more than 64 bytes of static TLS, or holds code that only offline analysis needs.
set -euo pipefail

for library in "$@"; do
    bytes=$(readelf --program-headers --wide "$library" | awk '$1 == "TLS" { print $6 }')
    echo "$library: $((bytes)) bytes of static TLS"
    ((bytes > 0 && bytes <= 64))
    if nm --demangle --defined-only "$library" | grep -E 'tare::.*(merge\(|LoadedTrace|[Ss]traggler|StrictJson|Reader)'; then
        exit 1
    fi
done
