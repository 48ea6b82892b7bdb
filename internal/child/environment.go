package child

import (
	"os"
	"slices"
	"strings"
)

// The daemon's environment may hold its secrets, so a user's program inherits only these.
var inherited = []string{
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR", "GOMAXPROCS", "GOMEMLIMIT",
	"JAVA_HOME", "KRB5CCNAME", "KRB5_CONFIG",
	"HADOOP_HOME", "HADOOP_CONF_DIR", "HADOOP_CLASSPATH", "HADOOP_USER_NAME", "YARN_CONF_DIR", "HIVE_HOME", "HIVE_CONF_DIR",
	"SPARK_HOME", "SPARK_CONF_DIR", "SPARK_DIST_CLASSPATH", "SPARK_LOCAL_IP", "PYSPARK_PYTHON",
}

// Environment returns what a user's program may see. A grant is NAME, to pass on ours, or NAME=VALUE.
func Environment(grants ...string) []string {
	kept := []string{} // Nil would pass on everything.
	for _, entry := range slices.Concat(inherited, grants) {
		if strings.Contains(entry, "=") {
			kept = append(kept, entry)
		} else if value, set := os.LookupEnv(entry); set {
			kept = append(kept, entry+"="+value)
		}
	}
	return kept
}
