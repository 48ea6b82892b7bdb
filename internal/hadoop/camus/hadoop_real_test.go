//go:build real

package camus

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

// ZStandardCodec is left out: it needs Hadoop's native library.
func TestRealHadoopWritesEveryMode(t *testing.T) {
	modes := []string{"none", "record-bzip2"}
	for _, codec := range []string{"default", "deflate", "gzip", "snappy", "lz4"} {
		modes = append(modes, "record-"+codec, "block-"+codec)
	}
	lz4, _ := filepath.Glob(testenv.Connect(t) + "/lz4-java-*.jar")
	classes := t.TempDir()
	classpath := strings.Join(append(lz4, classes, testenv.MapReduce(t)+"/*"), ":")
	run(t, "javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", classpath, "-d", classes, "testdata/EtlKey.java")

	// 3,000 keys make a block larger than the buffer of snappy and LZ4, which then write chunks.
	for _, count := range []int{0, 3100} {
		dir := t.TempDir()
		run(t, "java", append([]string{"-XX:TieredStopAtLevel=1", "-cp", classpath, keyClass, dir, strconv.Itoa(count), "3000"}, modes...)...)
		for _, mode := range modes {
			data, err := os.ReadFile(filepath.Join(dir, mode))
			if err != nil {
				t.Fatal(err)
			}
			if keys, err := decodeFile(data); err != nil || !slices.Equal(keys, numberedKeys(count)) {
				t.Errorf("%s: %d keys, want the %d written; error: %v", mode, len(keys), count, err)
			}
		}
	}
}

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}
