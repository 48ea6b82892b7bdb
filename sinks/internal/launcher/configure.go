package launcher

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/hourgate/hourgate/internal/child"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hadoop/jobconf"
	"github.com/hourgate/hourgate/internal/wire"
)

const (
	maxAnswer     = 16 << 20
	maxSkipReason = 1000
)

// layer sets the properties from the type's defaults, config_files and properties, in that order.
func (t *Task) layer(kind Type) error {
	t.Properties = map[string]string{}
	if kind.Defaults != nil {
		maps.Copy(t.Properties, kind.Defaults(t))
	}
	for _, name := range t.Loader.ConfigFiles {
		properties, err := jobconf.Read(t.Path(name))
		if err != nil {
			return fmt.Errorf("config_files: %w", err)
		}
		maps.Copy(t.Properties, properties)
	}
	maps.Copy(t.Properties, t.Loader.Properties)
	variables := t.variables()
	for name, value := range t.Properties {
		if err := t.Loader.CheckVariables(value); err != nil {
			return fmt.Errorf("property %s %w", name, err)
		}
		t.Properties[name] = variables.Expand(value)
	}
	return nil
}

// configure lets the user's program finish the properties, or give a reason to skip the hour.
func (t *Task) configure(ctx context.Context) (skipped string, err error) {
	if len(t.Loader.Configure) == 0 {
		return "", nil
	}
	stdout, end := &child.Head{Limit: maxAnswer}, &child.Tail{Limit: child.MaxStderr}
	cmd := command(ctx, t.Arguments(t.Loader.Configure))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(wire.Marshal(t.Document())), stdout, io.MultiWriter(os.Stderr, end)
	if err = run(cmd); err == nil {
		skipped, err = t.merge(stdout)
	}
	if err != nil {
		return "", withEnd(fmt.Errorf("configure: %w", err), end.Bytes())
	}
	return skipped, nil
}

func (t *Task) merge(printed *child.Head) (skipped string, err error) {
	if printed.Truncated {
		return "", fmt.Errorf("printed more than %s", config.Bytes(maxAnswer))
	}
	var answer struct {
		Properties map[string]*string `json:"properties"`
		Skip       *string            `json:"skip"`
	}
	decoder := json.NewDecoder(bytes.NewReader(printed.Kept))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&answer)
	wrong, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(err, io.EOF):
		err = errors.New("it printed nothing")
	case isWrongType:
		err = fmt.Errorf("it printed a JSON %s where that does not fit; every value must be a string or null", wrong.Value)
	case err != nil:
	case len(bytes.TrimSpace(printed.Kept[decoder.InputOffset():])) > 0:
		err = errors.New("more follows the object; print logs to standard error")
	case (answer.Properties == nil) == (answer.Skip == nil):
		err = errors.New("it must have exactly one of the two")
	case answer.Skip != nil && strings.TrimSpace(*answer.Skip) == "":
		err = errors.New("the reason is empty")
	}
	if err != nil {
		return "", fmt.Errorf(`want {"properties": {…}} or {"skip": "why"} on standard output: %w`, err)
	}
	if answer.Skip != nil {
		return fmt.Sprintf("%.*s", maxSkipReason, *answer.Skip), nil
	}
	for name, value := range answer.Properties {
		if value == nil {
			delete(t.Properties, name)
		} else {
			t.Properties[name] = *value
		}
	}
	return "", nil
}
