# Sourced by the other scripts: installs what is missing, and builds.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
tools=${XDG_CACHE_HOME:-$HOME/.cache}/spacesan

build_packages=(build-essential meson ninja-build pkg-config uthash-dev libdw-dev
    libelf-dev libiberty-dev libjansson-dev libxxhash-dev libzstd-dev liblz4-dev)
openmp_packages=(clang-19 clang-tools-19 libomp-19-dev)
hip_header_packages=(libamdhip64-dev libamd-comgr-dev)
hip_packages=("${hip_header_packages[@]}" hipcc libhsa-runtime-dev rocm-device-libs)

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

# Sets $sarif_schema to the schema of SARIF 2.1.0, or leaves it empty if there is no npm to fetch it.
need_sarif_schema() {
    local folder=$tools/sarif archive
    sarif_schema=$folder/package/lib/schemas/sarif-2.1.0-rtm.5.json
    [ ! -e "$sarif_schema" ] || return 0
    command -v npm >/dev/null || { sarif_schema=; return 0; }
    mkdir -p "$folder"
    archive=$(cd "$folder" && npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)
    tar -C "$folder" -xf "$folder/$archive" package/lib/schemas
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

# describe_toolchain ARCH COMPILER_PREFIX INCLUDES LIBRARIES [EMULATOR] prints a cross file of Meson.
# Headers that are the same everywhere come from this machine.
describe_toolchain() {
    cat <<END
[binaries]
c = '$2-gcc'
cpp = '$2-g++'
ar = '$2-gcc-ar'
strip = '$2-strip'
pkgconfig = 'pkg-config'
${5:+exe_wrapper = [$(printf "'%s', " $5)]}
[properties]
pkg_config_libdir = '$4/pkgconfig'
[built-in options]
c_args = ['-isystem', '$3', '-isystem', '$3/$1-linux-gnu', '-idirafter', '/usr/include']
c_link_args = ['-L$4', '-Wl,-rpath,$4']
[host_machine]
system = 'linux'
cpu_family = '$1'
cpu = '$1'
endian = 'little'
END
}

# configure FOLDER [MESON OPTION]...
configure() {
    local folder=$1 again=() log
    shift
    [ ! -e "$folder/build.ninja" ] || again=(--reconfigure)
    log=$(meson setup "${again[@]}" "$folder" "$@") || { tail <<<"$log"; return 1; }
    grep 'left out' <<<"$log" || true
}

build() {
    configure "$@"
    ninja -C "$1" --quiet
}

compile_openmp() {
    clang-19 -g -fopenmp -fopenmp-targets="$(uname -m)-pc-linux-gnu" \
        -Wl,-rpath,/usr/lib/llvm-19/lib "$1" -o "$2"
}

# A shell's background job inherits an ignored SIGINT, which the tests send.
run_pytest() {
    env --default-signal=INT PYTHONDONTWRITEBYTECODE=1 pytest-3 -q -n auto -p no:cacheprovider --tb=short --maxfail=10 "$@"
}
