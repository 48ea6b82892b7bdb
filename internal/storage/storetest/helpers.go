package storetest

import (
	"errors"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/storage/store"
)

// OK ends the test on an error.
func OK(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Put writes a file, and makes its folders.
func Put(t *testing.T, s store.Store, name, content string) {
	t.Helper()
	OK(t, s.MkdirAll(path.Dir(name)))
	OK(t, store.WriteFile(s, name, []byte(content)))
}

func WantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("error is %v, want %v", got, want)
	}
}

// WantOneLine checks that an error is one line, and names the cause.
func WantOneLine(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "\n") {
		t.Errorf("error is %v, want one line with %q", err, cause)
	}
}

func WantContent(t *testing.T, s store.Store, name, want string) {
	t.Helper()
	got, err := store.ReadFile(s, name)
	OK(t, err)
	if string(got) != want {
		t.Errorf("%s holds %d bytes, %.20q; want %d, %.20q", name, len(got), got, len(want), want)
	}
}

func WantEntries(t *testing.T, s store.Store, dir string, want ...string) {
	t.Helper()
	infos, err := s.List(dir)
	OK(t, err)
	var got []string
	for _, info := range infos {
		got = append(got, info.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

// Noise returns random bytes, the same each time.
func Noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}
