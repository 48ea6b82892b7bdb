package jobs

import (
	"archive/zip"
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/sinks/internal/launcher"
)

//go:embed java/*.java
var submitterSource embed.FS

// buildSubmitter compiles the submitter into a jar. The client runs the compiler too, so the classes
// fit its Java and its Hadoop.
func buildSubmitter(ctx context.Context, t *launcher.Task, client []string) (jar string, err error) {
	const classes = "classes"
	sources, err := fs.Glob(submitterSource, "java/*.java")
	if err = errors.Join(err, os.CopyFS(".", submitterSource), os.Mkdir(classes, 0o700)); err != nil {
		return "", fmt.Errorf("write in the work folder: %w", err)
	}
	var needed []string
	if dir := os.Getenv("HADOOP_CONF_DIR"); dir != "" { // Plain java would not look there.
		needed = append(needed, dir)
	}
	if home := os.Getenv("JAVA_HOME"); home != "" { // Java 8 keeps its compiler here. Others pass over the entry.
		needed = append(needed, filepath.Join(home, "lib", "tools.jar"))
	}
	if err := extendClasspath(needed...); err != nil {
		return "", err
	}
	compile := []string{"com.sun.tools.javac.Main", "-proc:none", "-nowarn", "-d", classes}
	if err := t.Exec(ctx, slices.Concat(client, compile, sources), nil); err != nil {
		return "", fmt.Errorf("compile the job's submitter, which needs Hadoop's client and a JDK (with JAVA_HOME, for Java 8): %w", err)
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := errors.Join(archive.AddFS(os.DirFS(classes)), archive.Close()); err != nil {
		return "", fmt.Errorf("pack the job's submitter: %w", err)
	}
	return launcher.WriteFile("hourgate-submitter.jar", packed.Bytes())
}

// extendClasspath serves both Hadoop's script and plain java.
func extendClasspath(entries ...string) error {
	for _, name := range []string{"HADOOP_CLASSPATH", "CLASSPATH"} {
		all := append(filepath.SplitList(os.Getenv(name)), entries...)
		if err := os.Setenv(name, strings.Join(all, ":")); err != nil {
			return fmt.Errorf("set %s: %w", name, err)
		}
	}
	return nil
}

// findJars lists the loader's jars. Java would pass over a missing or broken one in silence.
func findJars(t *launcher.Task) ([]string, error) {
	var jars []string
	for _, name := range t.Loader.Jars {
		if strings.Contains(name, "://") {
			return nil, fmt.Errorf("jars: %s is a URL; name a file or a folder on this machine", name)
		}
		found, err := jarsAt(t.Path(name))
		if err != nil {
			return nil, fmt.Errorf("jars: %w", err)
		}
		jars = append(jars, found...)
	}
	for _, jar := range jars {
		if strings.ContainsAny(jar, ":,") {
			return nil, fmt.Errorf("jars: Hadoop's lists of jars cannot hold the colon or comma in %s", jar)
		}
		archive, err := zip.OpenReader(jar)
		if err != nil {
			return nil, fmt.Errorf("jars: read %s: %w", jar, err)
		}
		_ = archive.Close()
	}
	return jars, nil
}

func jarsAt(name string) ([]string, error) {
	info, err := os.Stat(name)
	if err != nil || !info.IsDir() {
		return []string{name}, err
	}
	jars, _ := fs.Glob(os.DirFS(name), "*.jar") // Only a bad pattern is an error.
	if len(jars) == 0 {
		return nil, fmt.Errorf("the folder %s holds no readable .jar file", name)
	}
	for i, jar := range jars {
		jars[i] = filepath.Join(name, jar)
	}
	return jars, nil
}
