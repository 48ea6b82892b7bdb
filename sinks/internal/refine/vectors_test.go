package refine

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// outsideData holds test files that others published, such as MaxMind's GeoIP2-City-Test.mmdb.
// The repository does not include them, so a test skips without the one that it names.
const outsideData = "../../../../shared/data/refine"

func readOutside(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(outsideData, name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("needs the third-party test file %s in %s", name, outsideData)
	}
	check(t, err)
	return data
}

// Wikimedia's engineers labelled these for their own refinery.
func TestWikimediasVectors(t *testing.T) {
	var examples []example
	for line := range bytes.Lines(readOutside(t, "vectors.jsonl")) {
		var e example
		check(t, json.Unmarshal(line, &e))
		examples = append(examples, e)
	}
	if len(examples) != 258 {
		t.Errorf("%d vectors", len(examples))
	}
	expect(t, nil, "", examples...)
}

func TestMaxMindsOwnCityFile(t *testing.T) {
	const name = "GeoIP2-City-Test.mmdb"
	readOutside(t, name)
	expect(t, map[string]string{cityProperty: name}, outsideData,
		example{Record: object{"ip": "81.2.69.160"}, Expect: object{"geocoded_data": object{
			"continent": "Europe", "country": "United Kingdom", "country_code": "GB", "subdivision": "England",
			"subdivision_code": "ENG", "city": "London", "timezone": "Europe/London",
		}}},
		example{Record: object{"ip": "89.160.20.112"}, Expect: object{"geocoded_data.city": "Linköping"}},
		example{Record: object{"ip": "2001:218::1"}, Expect: object{"geocoded_data.country": "Japan", "geocoded_data.city": "Unknown"}},
		example{Record: object{"ip": "192.0.2.1"}, Expect: object{"geocoded_data.country_code": "--"}},
	)
}
