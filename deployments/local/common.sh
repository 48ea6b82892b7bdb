# shellcheck shell=bash
# Shared by the scripts in this folder.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/hourgate

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

need() {
  command -v "$1" >/dev/null || die "$1 is not installed; on Debian: apt-get install $2"
}

# Installations are named after the file that pins them, so a new version gets a new folder.
installed() {
  echo "$cache/$1-$(cksum <"$2" | cut -d' ' -f1)"
}

pom() {
  case $1 in
    flink) echo "$here/../bench/flink/pom.xml" ;;
    *) echo "$here/$1/pom.xml" ;;
  esac
}

jars() { installed "$1" "$(pom "$1")"; }
venv() { installed "$1" "$here/$1/requirements.txt"; }
