# Sourced by the other scripts: installs what is missing, and builds.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
tools=${XDG_CACHE_HOME:-$HOME/.cache}/spacesan

build_packages=(build-essential meson ninja-build pkg-config libunwind-dev uthash-dev libdw-dev
    libiberty-dev libjansson-dev libxxhash-dev)
openmp_packages=(clang-19 clang-tools-19 libomp-19-dev)
hip_packages=(hipcc libamdhip64-dev libamd-comgr-dev libhsa-runtime-dev rocm-device-libs)

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

refresh_package_lists() {
    [ -n "${lists_are_fresh:-}" ] || as_root apt-get update -qq
    lists_are_fresh=1
}

# Whether the distribution has this package, in at least the given version.
is_offered() {
    dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed' || refresh_package_lists
    local version
    version=$(LC_ALL=C apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9]\)/\1/p')
    [ -n "$version" ] && dpkg --compare-versions "$version" ge "${2:-0}"
}

need() {
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}"
    refresh_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_tool NAME PACKAGE... puts conda-forge's packages in $tools/NAME.
conda_tool() {
    local prefix=$tools/$1
    shift
    [ ! -e "$prefix/complete" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is needed to install $* from conda-forge" >&2
        return 1
    fi
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null &&
        touch "$prefix/complete"
}

has_nvidia_gpu() {
    [ -e /dev/nvidiactl ]
}

# Sets $toolkit to a CUDA toolkit of release 12 or later, or leaves it empty if none is to be had.
need_cuda() {
    local nvcc
    for nvcc in "${CUDA_HOME:-/none}/bin/nvcc" "$(command -v nvcc)" /usr/local/cuda/bin/nvcc; do
        if "$nvcc" --version 2>/dev/null | grep -qE 'release (1[2-9]|[2-9][0-9])\.'; then
            toolkit=$(dirname "$(dirname "$nvcc")")
            return
        fi
    done
    toolkit=
    if command -v micromamba >/dev/null; then
        conda_tool cuda cuda-nvcc-impl=12.1 cuda-cudart-dev=12.1 cuda-cudart-static=12.1
        toolkit=$tools/cuda
    elif is_offered nvidia-cuda-toolkit 12; then
        need nvidia-cuda-toolkit
        toolkit=/usr
    fi
}

# build FOLDER [MESON OPTION]...
build() {
    local folder=$1 again=()
    shift
    [ ! -e "$folder/build.ninja" ] || again=(--reconfigure)
    meson setup "${again[@]}" "$folder" "$@" | grep -E 'left out|ERROR|WARNING|: (YES|NO)$' |
        grep -vE '^(Has|Check|Library|Run-time|Program)' || true
    ninja -C "$folder" --quiet
}
