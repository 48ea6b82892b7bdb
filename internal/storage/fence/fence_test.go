package fence

import (
	"errors"
	"testing"

	"github.com/hourgate/hourgate/internal/storage/store"
)

func TestAnOwnerThatWasReplacedChangesNothing(t *testing.T) {
	s, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	old, err := Claim(s, "owners")
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(old.Put("hour/flag", []byte("old")), store.WriteFile(s, "built", nil)); err != nil {
		t.Fatal(err)
	}
	current, err := Claim(s, "owners")
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(current.Put("hour/flag", []byte("new")), current.Remove("hour/absent"), current.Held()); err != nil {
		t.Fatal(err)
	}

	for action, err := range map[string]error{
		"put": old.Put("hour/flag", []byte("stale")), "remove": old.Remove("hour/flag"), "remove nothing": old.Remove("hour/absent"),
		"move": old.Move("built", "hour/flag"), "held": old.Held(),
	} {
		if !errors.Is(err, ErrLost) {
			t.Errorf("%s: got %v, want ErrLost", action, err)
		}
	}
	if data, err := store.ReadFile(s, "hour/flag"); string(data) != "new" {
		t.Errorf("the flag holds %q, %v", data, err)
	}
}
