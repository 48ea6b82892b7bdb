package query

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/table"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

var h0 = hour.Of(time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC))

var spellings = strings.NewReplacer("HOSTS", layout.HostTable, "HOURLY", layout.HourlyTable,
	"THIS", "webrequest_source = '${source}' AND year = ${year} AND month = ${month} AND day = ${day} AND hour = ${hour}")

// storage counts the calls that cost a trip to HDFS.
type storage struct {
	store.Store
	*testing.T
	lists, opens int
}

func (s *storage) List(dir string) ([]fs.FileInfo, error) { s.lists++; return s.Store.List(dir) }
func (s *storage) Open(name string) (store.Reader, error) { s.opens++; return s.Store.Open(name) }

func (s *storage) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *storage) put(name string, data []byte) {
	s.must(os.MkdirAll(s.URL(path.Dir(name)), 0o700))
	s.must(os.WriteFile(s.URL(name), data, 0o600))
}

func namesOf(source string) layout.Source { return layout.For("", &config.Source{Name: source}) }

// newStorage has two sources, with the 48 hours around h0. Hour h0+n has 1000+n records.
func newStorage(t *testing.T) *storage {
	root, err := backend.Open(t.TempDir())
	s := &storage{Store: root, T: t}
	s.must(err)
	hosts, err := table.Hosts([]stats.Row{{Host: "cp1", Process: "007", CountActual: 100, CountMissing: 5}, {Host: "cp2", CountActual: 100}})
	s.must(err)
	for _, names := range []layout.Source{namesOf("text"), namesOf("upload")} {
		for h := h0 - 24; h < h0+24; h++ {
			hourly, err := table.Hourly(event.Stats{CountActual: int64(1000 + h - h0), Verdict: event.Good})
			s.must(err)
			s.put(path.Join(names.Stats(layout.HostTable, h), layout.TableFile), hosts)
			s.put(path.Join(names.Stats(layout.HourlyTable, h), layout.TableFile), hourly)
			s.put(names.Manifest(h, 1), nil)
		}
	}
	s.put(namesOf("text").History(), wire.Marshal(wire.History{Hours: map[hour.Hour]event.Stats{
		h0 + 3 - hour.Week: {CountActual: 7}, h0 + 3: {CountActual: 8},
	}}))
	return s
}

func (s *storage) query(sql string) (string, error) {
	s.lists, s.opens = 0, 0
	variables := layout.HourVariables("text", h0+3)
	variables["path"] = "/o'brien/a;b"
	result, err := Run(s.Context(), s, Query{SQL: spellings.Replace(sql), Variables: variables, Sources: []string{"text", "upload"}, Timeout: time.Minute})
	return fmt.Sprint(result.Rows), err
}

func TestAnswers(t *testing.T) {
	s := newStorage(t)
	for sql, want := range map[string]string{
		"SELECT count(*) FROM HOURLY WHERE hour_start BETWEEN '2026-03-01T00' AND '2026-03-01T23'":                          "[[48]]",
		"SELECT count(*) FROM (SELECT hour_start AS h FROM HOURLY LIMIT 999) WHERE '2026-03-01T03:00:00Z' = h":              "[[2]]",
		"SELECT count(*) FROM HOURLY WHERE hour_start IN ('2026-03-01T03', '2026-03-01 04:00')":                             "[[4]]",
		"SELECT count(*) FROM HOURLY WHERE strftime('%Y-%m-%dT%H', hour_start) = '2026-03-01T03'":                           "[[2]]",
		"WITH w(h) AS (VALUES ('2026-03-01T05')) SELECT count(*) FROM w JOIN HOURLY s ON s.hour_start = w.h":                "[[2]]",
		"SELECT count(*) FROM HOURLY WHERE hour_start = datetime('2026-03-01T05', '-1 day')":                                "[[2]]",
		"SELECT count(strftime('%H', hour_start)) FROM HOURLY WHERE hour_start BETWEEN '2026-03-01T00' AND '2026-03-01T23'": "[[48]]",
		"SELECT count_actual, verdict, hour_start FROM HOURLY WHERE THIS":                                                   "[[1003 good 2026-03-01 03:00:00]]",
		"SELECT hostname, server_pid FROM HOSTS WHERE THIS":                                                                 "[[cp1 007] [cp2 <nil>]]",
		"SELECT hostname FROM HOSTS WHERE THIS AND count_missing / count_actual > 0.02":                                     "[[cp1]]",
		"SELECT webrequest_source, count(*) FROM HOURLY GROUP BY 1":                                                         "[[text 49] [upload 48]]",
		"SELECT count_actual, verdict FROM HOURLY WHERE month = 2 AND day = 22":                                             "[[7 <nil>]]",
		"SELECT count(*) FROM HOSTS WHERE month = 2 AND day = 22":                                                           "[[0]]",
		"\ufeff-- it's ${mine};\r\n/* ; */ select '${path}', 'a''/b', x'01', 1e999; -- done":                                "[[/o'brien/a;b a'/b x'01' +Inf]]",
	} {
		if got, err := s.query(sql); got != want || err != nil {
			t.Errorf("%s\n got  %s, %v\n want %s", sql, got, err, want)
		}
	}
}

// A copy of the table, which SQLite filters by itself, is the reference.
func TestSkippingHoursChangesNoAnswer(t *testing.T) {
	s := newStorage(t)
	for _, where := range []string{
		"hour = '${HOUR}'", "hour = 3.0", "hour > 2.5 AND hour <= 4", "hour < 'x'", "hour = ' 3'", "hour >= 22 AND day < 28",
		"hour IN (1, 23)", "hour BETWEEN 2 AND 3 AND month != 2", "hour = 3 OR day = 28", "(month, day, hour) >= (2, 28, 20)",
		"hour = 3 AND day = 1 OR hour_start = '2026-03-01 03:00:00' OR hour = 4 AND month = 2",
		"webrequest_source = 'TEXT' COLLATE NOCASE", "webrequest_source < 'U' COLLATE NOCASE", "hour_start < 5",
		"hour_start <= '2026-03-01T02:30'", "hour_start < '2026-03-01T02' COLLATE BINARY",
		"hour_start > '2026-02-28 22:00:00' AND hour_start < '2026-03-01 02'",
	} {
		got, err := s.query("SELECT count(*), sum(hour) FROM HOSTS WHERE " + where)
		s.must(err)
		want, err := s.query("WITH copy AS MATERIALIZED (SELECT *, hour_start FROM HOSTS LIMIT 999) SELECT count(*), sum(hour) FROM copy WHERE " + where)
		s.must(err)
		if got != want || strings.HasPrefix(want, "[[0") {
			t.Errorf("%s: got %s, want %s and some rows", where, got, want)
		}
	}
}

func TestReadsOnlyTheHoursNamed(t *testing.T) {
	s := newStorage(t)
	for sql, want := range map[string]string{
		"SELECT * FROM HOSTS WHERE THIS": "2 lists, 1 opens",
		"SELECT * FROM HOSTS WHERE webrequest_source = 'text' AND hour_start >= datetime('${YEAR}-${MONTH}-${DAY} ${HOUR}:00', '3 hours')": "2 lists, 18 opens",
		`SELECT * FROM (SELECT *, hour_start AS t FROM HOSTS WHERE THIS) a LEFT JOIN HOSTS b
		 ON b.webrequest_source = a.webrequest_source AND b.hostname = a.hostname AND b.hour_start = datetime(a.t, '-1 day')`: "3 lists, 2 opens",
	} {
		_, err := s.query(sql)
		if got := fmt.Sprintf("%d lists, %d opens", s.lists, s.opens); got != want || err != nil {
			t.Errorf("%s\n got %s, %v; want %s", sql, got, err, want)
		}
	}
}

func TestWrongSQLIsRefusedBeforeItRuns(t *testing.T) {
	s, file := newStorage(t), filepath.Join(t.TempDir(), "db")
	for sql, want := range map[string]string{
		`SELECT 1 FROM HOSTS WHERE "count_mising" < 10`:  "no such column",
		"SELECT 1 FROM wmf_raw.HOSTS":                    "no such table",
		"SELECT 1; SELECT 1 WHERE 0":                     "more than one statement",
		" -- nothing\n;":                                 "the query is empty",
		"SELECT 1 WHERE 0 /* OR 1":                       "not closed",
		"SELECT 1 WHERE 0\x00 OR 1":                      "NUL",
		"SELECT 1 WHERE 'text' = '${sorce}'":             "${sorce} has no value",
		"SELECT 1 WHERE 1 = ${hivevar:year}":             "${hivevar:year} has no value",
		"SELECT 1 WHERE 1 = $year":                       "missing named argument",
		"SELECT 1 WHERE 1 = ?":                           "missing argument",
		"PRAGMA query_only":                              "only a SELECT",
		"ATTACH '" + file + "' AS other":                 "only a SELECT",
		"WITH a AS (SELECT 1) DELETE FROM HOSTS":         "only a SELECT",
		"SELECT load_extension('" + file + "')":          "load_extension",
		"SELECT 1" + strings.Repeat(" ", 64<<10) + "+ 1": "longer than 64 KiB",
	} {
		_, err := s.query(sql)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %s", sql, err, want)
		}
		source := config.Source{Name: "text", Checks: config.Checks{Own: []config.OwnCheck{{Name: "mine", SQL: spellings.Replace(sql)}}}}
		err = Validate(t.Context(), &config.Config{Sources: []config.Source{source}})
		if err == nil || !strings.HasPrefix(err.Error(), "source text, check mine: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("validate %.80s: got %v, want %s", sql, err, want)
		}
	}
}

func TestRunawayQueriesAreErrors(t *testing.T) {
	s := newStorage(t)
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
	for sql, want := range map[string]string{
		endless + "SELECT i FROM n":                               "more than 100,000 rows",
		endless + "SELECT i, zeroblob(900000) FROM n ORDER BY -i": "more than 256 MiB of memory",
		"SELECT zeroblob(1e9)":                                    "larger than 1.0 MiB",
		"SELECT * FROM pragma_database_list":                      "",
	} {
		if got, err := s.query(sql); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %.80s, %v; want %s", sql, got, err, want)
		}
	}
	_, err := Run(t.Context(), s, Query{SQL: endless + "SELECT count(*) FROM n", Timeout: 50 * time.Millisecond})
	if fmt.Sprint(err) != "the query timed out after 50ms" {
		t.Errorf("got %v", err)
	}
}

func TestDamagedStorageIsNeverNoRows(t *testing.T) {
	names := namesOf("upload")
	file := path.Join(names.Stats(layout.HourlyTable, h0+5), layout.TableFile)
	for name, damage := range map[string]func(*storage){
		"file cut":    func(s *storage) { s.put(file, []byte("PAR1")) },
		"folder gone": func(s *storage) { s.must(s.RemoveAll(path.Dir(file))) },
		"history cut": func(s *storage) { s.put(names.History(), []byte("{")) },
		"no listing":  func(s *storage) { s.must(s.RemoveAll(names.Manifests())); s.put(names.Manifests(), nil) },
	} {
		s := newStorage(t)
		damage(s)
		if _, err := s.query("SELECT 1 FROM HOURLY WHERE count_actual < 0"); err == nil || !strings.Contains(err.Error(), "upload") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
