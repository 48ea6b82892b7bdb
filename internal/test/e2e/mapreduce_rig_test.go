//go:build real

package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

const mapReduceRecords = 720

// mapReduceRig has a Hadoop with neither Oozie nor avro-mapred, and a folder of the user's jars.
type mapReduceRig struct {
	*rig
	classpath, userJars string
	java                []string
	values              []string // The records of h0.
}

func newMapReduceRig(r *rig) *mapReduceRig {
	installed, hadoop := testenv.MapReduce(r), r.TempDir()
	m := &mapReduceRig{rig: r, classpath: hadoop + "/*", userJars: filepath.Join(r.TempDir(), "my jars")}
	must(r, os.Mkdir(m.userJars, 0o700))
	for _, jar := range m.glob(installed + "/*.jar") {
		switch name := filepath.Base(jar); {
		case strings.HasPrefix(name, "avro-mapred"):
			must(r, os.Symlink(jar, filepath.Join(m.userJars, name)))
		case !strings.HasPrefix(name, "oozie"):
			must(r, os.Symlink(jar, filepath.Join(hadoop, name)))
		}
	}
	logging, err := filepath.Abs("../../../deployments/local/hdfs/log4j.properties")
	must(r, err)
	m.java = []string{"java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true", "-Dlog4j.configuration=file:" + logging}

	classes := r.TempDir()
	r.run(nil, slices.Concat([]string{"javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", installed + "/*", "-d", classes},
		m.glob("../../../deployments/examples/mapreduce/*.java"), m.glob("testdata/mapreduce/*.java"))...)
	r.run(nil, "jar", "cf", filepath.Join(m.userJars, "job.jar"), "-C", classes, ".")

	values := make(fleet, 2).records(at(h0, 0), at(h0, 62))
	r.send(values...)
	m.values = values[:mapReduceRecords]
	return m
}

func (m *mapReduceRig) glob(pattern string) []string {
	files, _ := filepath.Glob(pattern)
	if len(files) == 0 {
		m.Fatalf("nothing matches %s", pattern)
	}
	return files
}

func (m *mapReduceRig) loader(name, class string, properties object) object {
	scratch := m.TempDir()
	all := object{"hadoop.tmp.dir": scratch, "mapreduce.jobtracker.staging.root.dir": scratch, "mapreduce.task.io.sort.mb": "4"}
	maps.Copy(all, properties)
	return object{"name": name, "type": "mapreduce", "retries": 0, "command": m.java, "env": []string{"CLASSPATH=" + m.classpath},
		"jars": []string{m.userJars}, "config_class": class, "properties": all, "output": name + "/${source}/${YEAR}${MONTH}${DAY}${HOUR}"}
}

func (m *mapReduceRig) outputOf(loader string) string {
	return layout.HourVariables("text", h0).Expand(loader + "/${source}/${YEAR}${MONTH}${DAY}${HOUR}")
}

// logOf returns what an attempt has printed, or nothing if that is not stored yet.
func (m *mapReduceRig) logOf(url string) string {
	text, _ := store.ReadFile(m.store, strings.TrimPrefix(url, m.root+"/"))
	return string(text)
}

func (m *mapReduceRig) expectText(text string, wanted ...string) {
	m.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			m.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func (m *mapReduceRig) expectOutput(loader, want string) {
	m.Helper()
	var got []byte
	for _, name := range m.segments(m.outputOf(loader)) {
		if strings.HasSuffix(name, ".crc") { // Hadoop writes checksums beside local files.
			continue
		}
		part, err := store.ReadFile(m.store, name)
		must(m, err)
		got = append(got, part...)
	}
	equal(m, "the output of "+loader, string(got), want)
}
