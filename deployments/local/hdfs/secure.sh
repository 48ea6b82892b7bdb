# shellcheck shell=bash disable=SC2154 # cluster.sh sets dir, port and datanodes.
# What --secure-hdfs adds: a KDC, encryption on the wire, and two namenodes with manual failover.

secure_hdfs() { [[ -d $dir/hadoop ]]; }

hdfs_kdc() { "$here/kdc.sh" --dir "$dir/hadoop/kdc" --port "$((port + 4))" "$@"; }

secure_core_site() {
  cat <<CONF
hadoop.security.authentication=kerberos
hadoop.rpc.protection=privacy
CONF
}

# These come last in the file, so they replace the plain cluster's values.
secure_hdfs_site() {
  cat <<CONF
dfs.nameservices=secure
dfs.ha.namenodes.secure=nn1,nn2
dfs.namenode.rpc-address.secure.nn1=localhost:$port
dfs.namenode.http-address.secure.nn1=localhost:$((port + 1))
dfs.namenode.rpc-address.secure.nn2=localhost:$((port + 2))
dfs.namenode.http-address.secure.nn2=localhost:$((port + 3))
dfs.namenode.shared.edits.dir=file://$dir/hadoop/edits
dfs.client.failover.proxy.provider.secure=org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider

dfs.namenode.kerberos.principal=hdfs/_HOST@HOURGATE.TEST
dfs.namenode.keytab.file=$dir/hadoop/hdfs.keytab
dfs.datanode.kerberos.principal=hdfs/localhost@HOURGATE.TEST
dfs.datanode.keytab.file=$dir/hadoop/hdfs.keytab
dfs.block.access.token.enable=true
dfs.data.transfer.protection=privacy
dfs.encrypt.data.transfer.cipher.suites=AES/CTR/NoPadding
# Otherwise a datanode insists on HTTPS for its web pages.
ignore.secure.ports.for.testing=true

# As on a real cluster, a dead datanode is offered for new blocks for 10 minutes, and there is a choice.
dfs.namenode.avoid.write.stale.datanode=false
dfs.namenode.heartbeat.recheck-interval=300000
dfs.replication=$((datanodes < 2 ? datanodes : 2))
CONF
}

# Leaves in $dir/hadoop what a client needs, and in each namenode's folder the same empty file system.
prepare_secure_hdfs() (
  cd "$dir/hadoop" || exit
  hdfs_kdc start >/dev/null
  [[ ! -d $dir/namenode-2/data ]] || exit 0
  hdfs_kdc add hdfs/localhost "$PWD/hdfs.keytab"
  # A server honours a ticket for this many seconds past its end: by default, 300.
  sed '/^\[libdefaults\]/a\  clockskew = 10' kdc/krb5.conf >krb5.conf
  configure_hdfs 0
  (exec_hadoop "$namenode_class" -D dfs.ha.namenode.id=nn1 -format -nonInteractive) &>format.log ||
    die "HDFS was not formatted; see $PWD/format.log"
  mkdir -p "$dir"/namenode-{1,2}
  cp -r data "$dir/namenode-1"
  mv data "$dir/namenode-2"
)

# Hadoop's tools act as the superuser.
log_in_to_hdfs() {
  export KRB5CCNAME=$dir/hadoop/hdfs.tickets
  hdfs_kdc run kinit -k -t "$dir/hadoop/hdfs.keytab" hdfs/localhost
}
