package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/user"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

const defaultNamenodePort = "8020"

// timeouts bound every wait on HDFS: the library has no contexts, and by default waits for ever.
type timeouts struct {
	dial     time.Duration
	namenode time.Duration // For one answer.
	datanode time.Duration // For any progress on a transfer, which may include an fsync.
	retry    time.Duration // Must outlast the 5 s for which the library bars a namenode that failed.
	complete time.Duration // For the namenode to close a file, and again to recover its lease.
}

var defaultTimeouts = timeouts{
	dial:     10 * time.Second,
	namenode: 20 * time.Second,
	datanode: time.Minute,
	retry:    7 * time.Second,
	complete: 30 * time.Second,
}

// dialOptions are the library's, and what it takes to log in for each new client.
type dialOptions struct {
	hdfs.ClientOptions
	kerberos *identity // Nil if HDFS takes the user's word.
	guessed  bool      // The URL has no port and names no known nameservice.
}

// clientOptions finds the namenodes behind a URL, and the user, as Hadoop's own tools do.
func clientOptions(u *url.URL, id identity, limits timeouts) (dialOptions, error) {
	conf, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return dialOptions{}, fmt.Errorf("read the Hadoop configuration: %w", err)
	}
	options := dialOptions{ClientOptions: hdfs.ClientOptionsFromConf(conf)}
	switch kerberised := options.KerberosClient != nil; {
	case kerberised && options.KerberosServicePrincipleName == "":
		return options, errors.New("the configuration in HADOOP_CONF_DIR asks for Kerberos, but lacks dfs.namenode.kerberos.principal")
	case kerberised:
		options.kerberos = &id
	case id.keytab != nil:
		return options, errors.New("storage.kerberos is set, but no configuration in HADOOP_CONF_DIR sets hadoop.security.authentication to kerberos")
	}
	switch options.Addresses = conf.NamenodesForNameservice(u.Host); {
	case options.Addresses != nil:
	case u.Port() != "":
		options.Addresses = []string{u.Host}
	default:
		options.Addresses = []string{net.JoinHostPort(u.Hostname(), defaultNamenodePort)}
		options.guessed = true
	}
	if options.User = os.Getenv("HADOOP_USER_NAME"); options.User == "" && options.kerberos == nil {
		current, err := user.Current()
		if err != nil {
			return options, fmt.Errorf("set HADOOP_USER_NAME: %w", err)
		}
		options.User = current.Username
	}

	dialer := &net.Dialer{Timeout: limits.dial}
	options.NamenodeDialFunc = dialer.DialContext
	options.NamenodeReadTimeout = limits.namenode
	options.NamenodeWriteTimeout = limits.namenode
	options.DatanodeDialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return datanodeConn{Conn: conn, timeout: limits.datanode}, nil
	}
	return options, nil
}

var errDatanodeHungUp = errors.New("the datanode closed the connection")

// datanodeConn gives each read and write its own deadline. The library's deadlines are absolute,
// which breaks the heartbeats of a file that is open and idle, and they miss a read's handshake.
type datanodeConn struct {
	net.Conn
	timeout time.Duration
}

func (c datanodeConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	n, err := c.Conn.Read(p)
	if errors.Is(err, io.EOF) { // The library would take it for the end of the block.
		err = errDatanodeHungUp
	}
	return n, err
}

func (c datanodeConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

// SetDeadline keeps the library from clearing the deadline of a read that is under way.
func (datanodeConn) SetDeadline(time.Time) error { return nil }
