package event_test

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/hourgate/hourgate/event"
)

func compileSchema(t *testing.T) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSchemaAndTypesAgree(t *testing.T) {
	agree(t, "event", reflect.TypeFor[event.Event](), compileSchema(t))
}

func agree(t *testing.T, at string, goType reflect.Type, schema *jsonschema.Schema) {
	var kinds []string
	if goType.Kind() == reflect.Pointer {
		kinds, goType = append(kinds, "null"), goType.Elem()
	}
	if goType == reflect.TypeFor[time.Time]() {
		goType = reflect.TypeFor[string]()
	}
	kinds = append(kinds, map[reflect.Kind]string{
		reflect.String: "string", reflect.Int: "integer", reflect.Int64: "integer",
		reflect.Float64: "number", reflect.Slice: "array", reflect.Struct: "object", reflect.Map: "object",
	}[goType.Kind()])
	sameSet(t, at+": types", kinds, schema.Types.ToStrings())

	switch goType.Kind() {
	case reflect.String:
		var values []string
		if schema.Enum != nil {
			for _, value := range schema.Enum.Values {
				values = append(values, value.(string))
			}
		}
		sameSet(t, at+": values", constants(t, goType.Name()), values)
	case reflect.Slice:
		agree(t, at+"[]", goType.Elem(), schema.Items2020)
	case reflect.Map:
		agree(t, at+"{}", goType.Elem(), schema.AdditionalProperties.(*jsonschema.Schema))
	case reflect.Struct:
		var names, required []string
		for field := range goType.Fields() {
			name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
			if names = append(names, name); !optional {
				required = append(required, name)
			}
			if property := schema.Properties[name]; property != nil {
				agree(t, at+"."+name, field.Type, property)
			}
		}
		sameSet(t, at+": fields", names, slices.Collect(maps.Keys(schema.Properties)))
		sameSet(t, at+": required fields", required, schema.Required)
	}
}

// constants reads the source, since reflection cannot list a type's constants.
func constants(t *testing.T, typeName string) (values []string) {
	declaration := regexp.MustCompile(`\w +` + typeName + ` = "(.*)"`)
	for _, file := range []string{"event.go", "stats.go"} {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range declaration.FindAllStringSubmatch(string(source), -1) {
			values = append(values, match[1])
		}
	}
	return values
}

func sameSet(t *testing.T, what string, inGo, inSchema []string) {
	t.Helper()
	inGo, inSchema = slices.Sorted(slices.Values(inGo)), slices.Sorted(slices.Values(inSchema))
	if !slices.Equal(inGo, inSchema) {
		t.Errorf("%s: Go has %v, the schema %v", what, inGo, inSchema)
	}
}

func goodEvent() event.Event {
	start := time.Date(2026, 3, 1, 14, 0, 0, 0, time.UTC)
	return event.Event{
		SpecVersion: "1.0", ID: "text/2026-03-01T14/1/partition-good", Source: "/hourgate/text", Type: event.PartitionGood,
		Subject: "2026-03-01T14", Time: start.Add(61 * time.Minute), DataContentType: "application/json",
		Data: event.Data{
			Source: "text", Hour: start, Revision: 1, Basis: event.Complete, SilentHosts: []string{},
			Path: "/data/raw/text/year=2026/month=03/day=01/hour=14", Manifest: "/data/manifest.json",
			Stats:  event.Stats{CountActual: 7200, Revision: 1, Verdict: event.Good},
			Checks: []event.Check{{Name: "loss", Status: event.Pass}},
		},
	}
}

func TestSchemaRefusesWrongEventsAndTakesNewFields(t *testing.T) {
	schema := compileSchema(t)
	good, err := json.Marshal(goodEvent())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, new, complaint string }{
		{"", "", ""},
		{`{"`, `{"added":1,"`, ""},
		{`"specversion":"1.0"`, `"specversion":"0.3"`, "/specversion"},
		{`/1/partition-good`, `/partition-good`, "/id"},
		{`hourgate.partition-good`, `partition-good`, "/type"},
		{`hourgate.partition-good`, `hourgate.partition-bad`, "/data/stats/verdict"},
		{`hourgate.partition-good`, `hourgate.partition-ready`, "/data/checks"},
		{`hourgate.partition-good`, `hourgate.load-succeeded`, "'loader'"},
		{`hourgate.partition-good`, `hourgate.load-failed`, "'error'"},
		{`T15:01:00Z`, ` 15:01`, "/time"},
		{`T14:00:00Z`, `T14:30:00Z`, "/data/hour"},
		{`"revision":1`, `"revision":0`, "/data/revision"},
		{`"silent_hosts":[]`, `"silent_hosts":null`, "/data/silent_hosts"},
		{`7200`, `"7200"`, "/data/stats/count_actual"},
		{`"count_missing":0,`, ``, "'count_missing'"},
		{`"pass"`, `"ok"`, "/data/checks/0/status"},
	} {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(strings.ReplaceAll(string(good), c.old, c.new)))
		if err != nil {
			t.Fatal(err)
		}
		err = schema.Validate(value)
		if (err == nil) != (c.complaint == "") || err != nil && !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("%s as %s: want the complaint %q, got %v", c.old, c.new, c.complaint, err)
		}
	}
}
