package jobconf

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	const same = "map[a:é ${x} b:1]"
	for _, c := range []struct{ name, text, want string }{
		{"job.properties", "# A title\n\na=é ${x}\nb : 1", same},
		{"job.conf", "\uFEFFa \\u00e9 \\\r\n  ${x}\r\nb=1\r\n", same},
		{"job.properties", "\xff\xfeb\x00=\x001\x00", "map[b:1]"},
		{"SITE.XML", `<?xml version="1.0"?><?xml-stylesheet href="c.xsl"?><configuration><property><name> a </name><value>é ${x}</value>
			<final>true</final></property><property name="b" value="1"/><property><name>unset</name></property></configuration>`, same},
		{"job.properties", "a=\xe9", "is not UTF-8"},
		{"job.txt", "<configuration/>", "must end in .xml"},
		{"site.xml", "<configuration>\n<property>", "line 2"},
		{"site.xml", "<workflow-app/>", "expected element type <configuration>"},
		{"site.xml", `<configuration><xi:include href="a.xml"/></configuration>`, "<include> is not read"},
		{"site.xml", `<configuration><property><value>1</value></property></configuration>`, "property 1 has no name"},
		{"job.properties", strings.Repeat("#", MaxFileSize+1), "larger than 4 MiB"},
	} {
		name := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(name, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Read(name)); !strings.Contains(got, c.want) {
			t.Errorf("%.80q: got %s, want %s", c.text, got, c.want)
		}
	}
}
