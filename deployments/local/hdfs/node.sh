# shellcheck shell=bash disable=SC2154 # cluster.sh sets port and datanodes.
# The HDFS namenode and datanodes. The launch functions run in the node's own folder.

hdfs_url() { echo "hdfs://127.0.0.1:$port"; }

# Turns NAME=VALUE lines into Hadoop's XML.
hadoop_xml() {
  echo '<configuration>'
  sed -nE 's|^([a-z][^=]*)=(.*)|  <property><name>\1</name><value>\2</value></property>|p'
  echo '</configuration>'
}

configure_hdfs() {
  cp "$here/hdfs/log4j.properties" .
  mkdir -p webapps/{hdfs,datanode,static} # The jars have no web pages, but a node needs their folders.
  echo "fs.defaultFS=$(hdfs_url)" | hadoop_xml >core-site.xml
  hadoop_xml >hdfs-site.xml <<EOF
dfs.replication=$((datanodes < 3 ? datanodes : 3))
dfs.namenode.name.dir=data
dfs.namenode.http-address=127.0.0.1:$((port + 1))
dfs.namenode.datanode.registration.ip-hostname-check=false
dfs.datanode.data.dir=./data
dfs.datanode.hostname=127.0.0.1
dfs.datanode.address=127.0.0.1:$((port + 30 + $1))
dfs.datanode.ipc.address=127.0.0.1:$((port + 40 + $1))
dfs.datanode.http.address=127.0.0.1:$((port + 50 + $1))

# A silent datanode is the last choice after 5 s and dead after about 30 s, not 10 minutes.
dfs.heartbeat.interval=1s
dfs.namenode.avoid.write.stale.datanode=true
dfs.namenode.stale.datanode.interval=5000
dfs.namenode.heartbeat.recheck-interval=10000

# Quick tests on a small machine.
dfs.namenode.safemode.extension=0
dfs.namenode.redundancy.considerLoad=false
dfs.namenode.handler.count=4
dfs.datanode.handler.count=2
dfs.datanode.netty.worker.threads=1
dfs.block.scanner.volume.bytes.per.second=0
EOF
}

launch_namenode() {
  configure_hdfs 0
  local main=org.apache.hadoop.hdfs.server.namenode.NameNode
  [[ -f data/current/VERSION ]] || run_java hdfs "$main" -format -nonInteractive
  exec_java hdfs -Xmx384m "$main"
}

launch_datanode() {
  configure_hdfs "$1"
  exec_java hdfs -Xmx384m org.apache.hadoop.hdfs.server.datanode.DataNode
}
