# Shared by the scripts in this folder: finds the checkout, and installs system packages that are missing.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
export root target

say() { printf '%s\n' "$*" >&2; }

fail() {
    say "error: $*"
    exit 1
}

# need SET...: makes sure of the packages in each set. Debian and its relatives get them installed; other
# distributions are told their names, if a sign of them is missing.
need() {
    local debian=() fedora=() arch=() signs=() set
    for set in "$@"; do
        case $set in
        build)
            debian+=(build-essential pkg-config cmake libsdl2-dev libshaderc-dev glslang-dev spirv-tools libvulkan1)
            fedora+=(gcc-c++ pkgconf cmake SDL2-devel libshaderc-static glslang-devel spirv-tools-devel vulkan-loader)
            arch+=(base-devel cmake sdl2-compat shaderc vulkan-icd-loader)
            signs+=(c++ cmake sdl2-config)
            ;;
        driver)
            debian+=(mesa-vulkan-drivers)
            fedora+=(mesa-vulkan-drivers)
            arch+=(vulkan-swrast)
            ;;
        test)
            debian+=(vulkan-validationlayers xvfb xdotool xclip openbox ffmpeg renderdoccmd shellcheck git python3-venv)
            fedora+=(vulkan-validation-layers xorg-x11-server-Xvfb setxkbmap xdotool xclip openbox ffmpeg-free renderdoc ShellCheck git)
            arch+=(vulkan-validation-layers xorg-server-xvfb xdotool xclip openbox ffmpeg renderdoc shellcheck git)
            signs+=(Xvfb xdotool xclip openbox ffmpeg renderdoccmd shellcheck git)
            ;;
        mingw)
            debian+=(g++-mingw-w64-x86-64-posix)
            fedora+=(mingw64-gcc-c++)
            arch+=(mingw-w64-gcc)
            signs+=(x86_64-w64-mingw32-g++)
            ;;
        wine)
            debian+=(wine wine64 jq)
            fedora+=(wine jq)
            arch+=(wine jq)
            signs+=(wine jq)
            ;;
        package)
            command -v dpkg-deb >/dev/null || fail "packages are built on Debian or a relative"
            debian+=(dpkg-dev jq zip)
            ;;
        *) fail "there is no package set \"$set\"" ;;
        esac
    done
    if command -v apt-get >/dev/null; then
        install_debian "${debian[@]}"
        return
    fi
    local sign
    for sign in "${signs[@]}"; do
        command -v "$sign" >/dev/null && continue
        say "Longshot needs these packages, or your distribution's equivalents:"
        say "  Fedora: sudo dnf install ${fedora[*]}"
        say "  Arch:   sudo pacman -S --needed ${arch[*]}"
        fail "$sign is missing"
    done
}

install_debian() {
    local missing=() package as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Abbrev}\n' "$package" 2>/dev/null | grep -q '^.i' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing with apt-get: ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_cargo() {
    command -v cargo >/dev/null || PATH=$PATH:$HOME/.cargo/bin
    command -v cargo >/dev/null || fail "Rust is not installed; get it from https://rustup.rs"
}

# from_pip PACKAGE: installs a Python program once, and prints the folder that its commands are in.
from_pip() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/longshot-tools/$1
    if [[ ! -e $prefix/complete ]]; then
        say "Installing from PyPI into $prefix: $1"
        { python3 -m venv "$prefix" && "$prefix/bin/pip" install -q "$1"; } >&2 || return
        touch "$prefix/complete"
    fi
    printf '%s\n' "$prefix/bin"
}

# from_conda NAME PACKAGE...: installs conda-forge packages once, and prints the folder that holds them.
from_conda() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/longshot-tools/$1
    shift
    if [[ ! -e $prefix/complete ]]; then
        say "Installing from conda-forge into $prefix: $*"
        micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2 || return
        touch "$prefix/complete"
    fi
    printf '%s\n' "$prefix"
}
