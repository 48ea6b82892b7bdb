#!/usr/bin/env bash
# Runs an MIT Kerberos KDC on loopback, with everything that it owns in one folder.
set -euo pipefail
# shellcheck source=deployments/local/common.sh
source "$(dirname "$0")/common.sh"

realm=HOURGATE.TEST
programs=$cache/krb5

usage() {
  cat <<USAGE
usage: kdc.sh [--dir DIR] [--port N] COMMAND

  install                          unpack Debian's Kerberos packages into $programs
  start                            install, make the realm $realm, serve it, print KRB5_CONFIG
  stop                             stop the KDC; its principals stay
  add PRINCIPAL KEYTAB [SECONDS]   make a principal, and add its keys to a keytab; tickets to or
                                   from it last SECONDS (default: a day) and cannot be renewed
  run PROGRAM [ARG...]             run kinit, klist or kadmin.local in the realm

  --dir DIR   the database, log, pid file and krb5.conf (default: $cache/kdc)
  --port N    recorded by the first start (default: 19088)
USAGE
}

install() { unpack_packages "$programs" krb5-kdc krb5-admin-server krb5-user; }

libraries() { dirname "$programs"/usr/lib/*/krb5; }

run() {
  [[ -f $dir/krb5.conf ]] || die "$dir holds no realm; run start first"
  [[ -d $programs ]] || die "Kerberos is not in $programs; run install, or set XDG_CACHE_HOME as it was then"
  PATH=$programs/usr/sbin:$programs/usr/bin:$PATH LD_LIBRARY_PATH=$(libraries) \
    KRB5_CONFIG=$dir/krb5.conf KRB5_KDC_PROFILE=$dir/kdc.conf "$@"
}

make_realm() {
  cat >"$dir/krb5.conf" <<CONF
[libdefaults]
  default_realm = $realm
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  rdns = false
  udp_preference_limit = 1

[realms]
  $realm = {
    kdc = 127.0.0.1:$port
  }
CONF
  cat >"$dir/kdc.conf" <<CONF
[kdcdefaults]
  kdc_listen = 127.0.0.1:$port
  kdc_tcp_listen = 127.0.0.1:$port

[realms]
  $realm = {
    database_name = $dir/principal
    key_stash_file = $dir/stash
    default_principal_flags = +preauth
  }

[dbmodules]
  db_module_dir = $(libraries)/krb5/plugins/kdb

[logging]
  default = FILE:$dir/log
CONF
  run kdb5_util create -s -P "$(head -c 24 /dev/urandom | base64)" >/dev/null
}

# Succeeds, and sets pid, if the KDC runs. A stale file may hold another process's id.
running() {
  [[ -f $dir/pid ]] || return 1
  pid=$(<"$dir/pid")
  [[ $(ps -ww -o args= -p "$pid") == *"krb5kdc -P $dir/pid" ]]
}

start() {
  install
  [[ -f $dir/stash ]] || make_realm
  # It listens before it goes into the background, and writes its pid file after.
  running || run krb5kdc -P "$dir/pid" </dev/null || die "the KDC did not start; see $dir/log"
  until running; do
    ((SECONDS < 300)) || die "the KDC did not start; see $dir/log"
    sleep 0.1
  done
  printf 'export KRB5_CONFIG=%q\n' "$dir/krb5.conf"
}

stop() {
  if running; then kill "$pid"; fi
  while running; do sleep 0.1; done
  rm -f "$dir/pid"
}

add() {
  local principal=${1:?add needs a principal} keytab=${2:?add needs a keytab} seconds=${3:-86400}
  run kadmin.local getprinc "$principal" &>/dev/null || run kadmin.local addprinc -randkey "$principal"
  run kadmin.local modprinc -maxlife "${seconds}s" -maxrenewlife 0 "$principal"
  run kadmin.local ktadd -q -norandkey -k "$keytab" "$principal" >/dev/null
}

dir=$cache/kdc port=19088
while [[ ${1:-} == -* ]]; do
  case $1 in
    -h | --help) usage && exit ;;
    --dir) dir=${2:?--dir needs a folder} ;;
    --port) port=${2:?--port needs a number} ;;
    *) die "unknown option '$1'; see --help" ;;
  esac
  shift 2
done
(($#)) || { usage >&2 && exit 2; }
[[ $1 != start ]] || mkdir -p "$dir"
[[ ! -d $dir ]] || dir=$(cd "$dir" && pwd -P)
need ps procps

case $1 in
  install | start | stop | add | run) "$@" ;;
  *) die "unknown command '$1'; see --help" ;;
esac
