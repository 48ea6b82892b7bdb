package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestBadColumnsNameTheirCause(t *testing.T) {
	var many []string
	for i := range MaxColumns + 1 {
		many = append(many, fmt.Sprintf("{name: c%d, type: json}", i))
	}
	const refine = "name: r, type: refine, "
	for _, c := range [][2]string{
		{refine + "columns: [{name: a, type: json}, {name: A, type: json}]", `columns[1].name "A" is the name of the earlier column a`},
		{refine + "columns: [{name: Hour, type: json}]", "a partition column"},
		{refine + "output: 't/site=${source}/${YEAR}${MONTH}${DAY}${HOUR}', columns: [{name: site, type: json}]", "a partition column"},
		{refine + "base: webrequest, columns: [{name: TS, type: json}]", "a column of base: webrequest"},
		{refine + "columns: [{name: 'a`; DROP', type: json}]", "give the record's key in from"},
		{refine + "columns: [{type: json}]", "name is required"},
		{refine + "columns: [{name: a}]", "type is required"},
		{refine + "columns: [{name: a, type: int}]", "must be string or bigint"},
		{refine + "columns: [{name: a, form: b, type: json}]", `did you mean "from"`},
		{refine + "columns: [{name: a, from: b., type: json}]", "keys joined by dots"},
		{refine + "columns: [{name: a, from: b, type: rest}]", "is not for the type rest"},
		{refine + "columns: [{name: a, type: rest}, {name: b, type: REST}]", "rest in two columns"},
		{refine + "columns: [" + strings.Join(many, ", ") + "]", "more than 500"},
		{refine + "base: nginx", "base must be webrequest"},
		{"name: webrequest, type: refine, columns: [{name: a, type: json}]", "set base: webrequest"},
		{"name: r, type: hive, columns: [{name: a, type: json}]", "columns is for the type refine"},
	} {
		if _, err := Parse("c.yaml", []byte(minimal+"loaders: [{"+c[0]+"}]\n")); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.100s: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestOwnColumnsHaveATableOfTheirOwn(t *testing.T) {
	c, err := Parse("c.yaml", []byte(minimal+`loaders:
- {name: my-requests, type: refine, columns: [{name: ts, type: Timestamp}]}
- {name: more, type: refine, base: webrequest, columns: [{name: took, type: double}]}
`))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"refined/my_requests/webrequest_source=", "refined/webrequest/webrequest_source="} {
		if got := c.Loaders[i].OutputPath(); !strings.HasPrefix(got, want) {
			t.Errorf("%s writes to %s", c.Loaders[i].Name, got)
		}
	}
}
