package fence

import (
	"errors"
	"testing"

	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/store"
)

func TestAnOwnerThatWasReplacedChangesNothing(t *testing.T) {
	s, err := backend.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	old, err := Claim(s, "owners")
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(old.Write("hour/flag", []byte("old")), s.MkdirAll("built")); err != nil {
		t.Fatal(err)
	}
	current, err := Claim(s, "owners")
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(current.Write("hour/flag", []byte("new")), current.Delete("hour/absent")); err != nil {
		t.Fatal(err)
	}

	for action, err := range map[string]error{
		"put": old.Write("hour/flag", []byte("stale")), "remove": old.Delete("hour/flag"), "remove nothing": old.Delete("hour/absent"),
		"replace": old.Replace("hour", "built", "flag"), "raise": old.Raise("hour/flag", nil),
	} {
		if !errors.Is(err, ErrLost) {
			t.Errorf("%s: got %v, want ErrLost", action, err)
		}
	}
	if data, err := store.ReadFile(s, "hour/flag"); string(data) != "new" {
		t.Errorf("the flag holds %q, %v", data, err)
	}
}
