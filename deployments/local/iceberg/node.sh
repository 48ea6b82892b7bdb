# shellcheck shell=bash disable=SC2154 # cluster.sh sets dir and port.
# Apache Iceberg's REST catalog. launch_iceberg runs in the node's own folder.

has_iceberg() { [[ -d $dir/iceberg ]]; }

# The catalog writes each table's metadata itself, so it reaches this cluster's HDFS and S3 server, and no other.
launch_iceberg() {
  mkdir -p data
  eval "$(s3_env)"
  exec_java iceberg -Xmx384m -Dorg.slf4j.simpleLogger.defaultLogLevel=warn "$here/iceberg/Catalog.java" $((port + 6)) "$(s3_url)"
}
