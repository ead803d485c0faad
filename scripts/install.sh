# shellcheck shell=sh
# Sourced by the other scripts: installs the Debian or Ubuntu packages that are missing.

missing=

# need PACKAGE COMMAND...: the package is missing if the command fails.
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

install_missing() {
    [ -n "$missing" ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Install these with your package manager, and run this again:$missing" >&2
        exit 2
    fi
    echo "Installing:$missing" >&2
    as_root apt-get update -qq >&2
    # shellcheck disable=SC2086 # One word for each package.
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends $missing >&2
    missing=
}

# What it takes to build weakmem.
need_builders() {
    need gcc cc --version
    need libc6-dev cc -E -include pthread.h -x c /dev/null
    # It brings the headers of libstdc++.
    need g++ c++ -E -include thread -x c++ /dev/null
}

# The same, and what it takes to check a C or C++ program.
need_compilers() {
    need_builders
    need clang clang --version
}
