#!/usr/bin/env bash
# Runs nginx, HAProxy, rsyslog and Prometheus on loopback, with the recipes in ../examples/web.
set -euo pipefail
# shellcheck source=deployments/local/common.sh
source "$(dirname "$0")/common.sh"

recipes=$here/../examples/web

usage() {
  cat <<EOF
usage: web.sh [OPTIONS] DIR PORT BROKER

Runs in the foreground until it is stopped, or one of the programs ends. DIR gets their configurations
and logs. From PORT: +0 nginx, +1 HAProxy, +2 Prometheus, and +3 to +6 for what they need.

  --nginx-topic T     (default: nginx)
  --haproxy-topic T   (default: haproxy)
  --drop-every N      rsyslog drops every Nth line of nginx
  --clock FILE        the web servers' clocks are off by the seconds in FILE, such as -3600; it may change
EOF
}

# adapt RECIPE [FROM TO]... prints a recipe with texts replaced. If one is absent, an address might stay public.
adapt() {
  local recipe=$1 text
  text=$(<"$recipe")
  shift
  while (($#)); do
    [[ $text == *"$1"* ]] || die "$recipe has no '$1'"
    text=${text//"$1"/"$2"}
    shift 2
  done
  printf '%s\n' "$text"
}

configure_nginx() {
  adapt "$recipes/nginx.conf" /var/log/nginx/json.log "$dir/json.log" 127.0.0.1:8080 "$nginx_status" >nginx-recipe.conf
  cat >nginx.conf <<EOF
daemon off;
master_process off;
pid nginx.pid;
env FAKETIME_TIMESTAMP_FILE;
env FAKETIME_NO_CACHE;
events {}
http {
    $(printf '%s_temp_path temp; ' client_body proxy fastcgi uwsgi scgi)
    include nginx-recipe.conf;
    server {
        listen $nginx;
        location / { return 200 "hello\n"; }
        location /absent { return 404; }
    }
}
EOF
}

configure_haproxy() {
  adapt "$recipes/haproxy.cfg" 'bind :80' "bind $haproxy" 127.0.0.1:8405 "$haproxy_metrics" 127.0.0.1:5140 "127.0.0.1:$syslog_port" >haproxy.cfg
  cat >>haproxy.cfg <<EOF
backend app
    http-request return status 404 if { path_beg /absent }
    http-request return status 200 content-type text/plain string "hello\n"
global
    maxconn 100
EOF
}

configure_rsyslog() {
  local drop=''
  ((drop_every == 0)) || drop="set \$/lines = \$/lines + 1; if \$/lines % $drop_every == 0 then stop"
  echo "global(workDirectory=\"$dir\")" >rsyslog.conf
  adapt "$recipes/rsyslog.conf" localhost:9092 "$broker" /var/log/nginx/json.log "$dir/json.log" 'port="5140"' "port=\"$syslog_port\"" \
    '= "nginx";' "= \"$nginx_topic\"; $drop" '= "haproxy";' "= \"$haproxy_topic\";" >>rsyslog.conf
  echo 'action(type="omfile" file="/dev/stderr")' >>rsyslog.conf # For its own messages.
}

configure_prometheus() {
  adapt "$recipes/prometheus.yml" 15s 1s 127.0.0.1:9113 "$nginx_exporter" 127.0.0.1:8405 "$haproxy_metrics" \
    web1 "\"${HOSTNAME,,}\"" lb1 "\"$HOSTNAME\"" >prometheus.yml
}

# launch NAME COMMAND...
launch() {
  LD_LIBRARY_PATH=$libraries "${@:2}" </dev/null >>"$1.out" 2>&1 &
  pids+=($!)
}

nginx_topic=nginx haproxy_topic=haproxy drop_every=0 clock=''
while [[ ${1:-} == -* ]]; do
  case $1 in
    -h | --help) usage && exit ;;
    --nginx-topic) nginx_topic=${2:?--nginx-topic needs a name} ;;
    --haproxy-topic) haproxy_topic=${2:?--haproxy-topic needs a name} ;;
    --drop-every) drop_every=${2:?--drop-every needs a number} ;;
    --clock) clock=$(realpath -e "${2:?--clock needs a file}") ;;
    *) die "unknown option '$1'; see --help" ;;
  esac
  shift 2
done
(($# == 3)) || { usage >&2 && exit 2; }
dir=$1 port=$2 broker=$3
if [[ ! $port =~ ^[1-9][0-9]{3,4}$ ]] || ((port < 1024 || port > 65000)); then
  die "PORT must be from 1024 to 65000, not '$port'"
fi
[[ $drop_every =~ ^(0|[1-9][0-9]*)$ ]] || die "--drop-every must be a whole number, not '$drop_every'"
nginx=127.0.0.1:$port haproxy=127.0.0.1:$((port + 1)) prometheus=127.0.0.1:$((port + 2))
nginx_status=127.0.0.1:$((port + 3)) nginx_exporter=127.0.0.1:$((port + 4))
haproxy_metrics=127.0.0.1:$((port + 5)) syslog_port=$((port + 6))

"$here/install.sh" web prometheus
programs=$cache/web/usr
libraries=$(dirname "$programs"/lib/*/faketime)
mkdir -p "$dir"
cd "$dir"
dir=$PWD
configure_nginx
configure_haproxy
configure_rsyslog
configure_prometheus
touch json.log

with_clock=(env)
[[ -z $clock ]] || with_clock+=("LD_PRELOAD=$libraries/faketime/libfaketimeMT.so.1" "FAKETIME_TIMESTAMP_FILE=$clock"
  FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1)
pids=()
trap 'kill "${pids[@]}" 2>/dev/null || true; wait' EXIT
trap 'exit 0' HUP INT TERM
launch rsyslog "$programs/sbin/rsyslogd" -n -f "$dir/rsyslog.conf" -i NONE -M "$libraries/rsyslog"
launch nginx "${with_clock[@]}" "$programs/sbin/nginx" -p "$dir" -c nginx.conf -e stderr
launch haproxy "${with_clock[@]}" "$programs/sbin/haproxy" -db -f haproxy.cfg
launch nginx-exporter "$programs/bin/prometheus-nginx-exporter" -web.listen-address "$nginx_exporter" \
  -nginx.scrape-uri "http://$nginx_status/stub_status" -nginx.retries 120 -nginx.retry-interval 500ms
launch prometheus "$cache/prometheus/usr/bin/prometheus" --web.listen-address "$prometheus" \
  --config.file prometheus.yml --storage.tsdb.path prometheus
echo "nginx is at http://$nginx/, HAProxy at http://$haproxy/ and Prometheus at http://$prometheus/"
wait -n || true
die "one of the programs has ended; see the .out files in $dir"
