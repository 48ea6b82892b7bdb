package traffic_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/record/traffic"
)

var start = time.Date(2026, 3, 1, 14, 0, 0, 0, time.UTC)

// plan is three hours of 3,600 records each.
func plan(tb testing.TB, faults ...string) traffic.Plan {
	tb.Helper()
	p := traffic.Plan{Seed: 1, Start: start, Duration: 3 * time.Hour, Hosts: 4, Rate: 1}
	for _, text := range faults {
		fault, err := traffic.ParseFault(text, start)
		if err != nil {
			tb.Fatal(err)
		}
		p.Faults = append(p.Faults, fault)
	}
	return p
}

func play(t *testing.T, p traffic.Plan) (records []traffic.Record, accounts []traffic.Account) {
	t.Helper()
	g, err := traffic.New(p)
	if err != nil {
		t.Fatal(err)
	}
	for record := range g.Records() {
		record.Value = bytes.Clone(record.Value)
		records = append(records, record)
	}
	return records, g.Accounts()
}

func lines(records []traffic.Record) []byte {
	var all []byte
	for _, record := range records {
		all = append(append(all, record.Value...), '\n')
	}
	return all
}

func TestSeedDecidesEveryByte(t *testing.T) {
	p := plan(t, "loss=3%", "late=5%,delay=1m")
	first, _ := play(t, p)
	again, _ := play(t, p)
	p.Seed++
	other, _ := play(t, p)
	if !bytes.Equal(lines(first), lines(again)) {
		t.Error("one seed gave two results")
	}
	if bytes.Equal(lines(first), lines(other)) {
		t.Error("two seeds gave one result")
	}
}

func TestColumns(t *testing.T) {
	const both = `hostname sequence dt time_firstbyte ip cache_status http_status response_size http_method uri_host
		uri_path uri_query content_type referer user_agent accept_language x_analytics range x_cache accept tls `
	for noProcessID, columns := range map[bool]string{
		true: both + "backend",
		false: both + `server_pid x_forwarded_for ch_ua ch_ua_mobile ch_ua_platform ch_ua_arch ch_ua_bitness
			ch_ua_full_version_list ch_ua_model ch_ua_platform_version termination_state`,
	} {
		p := plan(t, "bad-request=5%")
		p.NoProcessID, p.Duration = noProcessID, 20*time.Minute
		records, _ := play(t, p)
		want := slices.Sorted(strings.FieldsSeq(columns))
		for _, record := range records {
			var members map[string]any
			if err := json.Unmarshal(record.Value, &members); err != nil {
				t.Fatalf("%s: %v", record.Value, err)
			}
			if got := slices.Sorted(maps.Keys(members)); !slices.Equal(got, want) {
				t.Fatalf("columns %v, want %v", got, want)
			}
			ip, _ := members["ip"].(string)
			if a := netip.MustParseAddr(ip); !netip.MustParsePrefix("198.18.0.0/15").Contains(a) &&
				!netip.MustParsePrefix("2001:db8::/32").Contains(a) {
				t.Fatalf("%s may be someone's address", a)
			}
		}
	}
}

func TestAccountsMatchTheBytes(t *testing.T) {
	records, accounts := play(t, plan(t, "loss=3%", "duplicates=5%", "malformed=2%", "no-time=2%", "bad-request=2%",
		"late=10%,delay=20m", "stall,from=55m,for=10m,host=2", "restart,from=90m,host=1", "fall=30%,from=2h"))
	counted := make([]traffic.Account, len(accounts))
	for i, record := range records {
		if i > 0 && record.Delivered.Before(records[i-1].Delivered) {
			t.Fatalf("record %d is out of order", i)
		}
		account := &counted[record.Time.Sub(start)/time.Hour]
		if repeated := i > 0 && record.Host == records[i-1].Host && bytes.Equal(record.Value, records[i-1].Value); repeated != record.Duplicate {
			t.Fatalf("record %d: repeated is %t", i, repeated)
		} else if repeated {
			account.Duplicated++
			continue
		}
		account.Made++
		if record.Delivered.After(record.Time) {
			account.Delayed++
		}
		countContent(t, record, account)
	}
	for i, want := range accounts {
		got := counted[i]
		got.Hour, got.Restarts = start.Add(time.Duration(i)*time.Hour), int64(i%2)
		got.Made, got.Lost = got.Made+want.Lost, want.Lost
		if got != want {
			t.Errorf("counted %+v, want %+v", got, want)
		}
	}
}

func countContent(t *testing.T, record traffic.Record, account *traffic.Account) {
	t.Helper()
	var read struct {
		Hostname, DT string
		Process      string `json:"server_pid"`
		Method       string `json:"http_method"`
		Sequence     uint64
	}
	if json.Unmarshal(record.Value, &read) != nil {
		account.Malformed++
		return
	}
	if read.Method == "<BADREQ>" {
		account.BadRequests++
	}
	if read.DT == "-" {
		account.NoTime++
	} else if read.DT != record.Time.Format(time.RFC3339) {
		t.Fatalf("dt is %s, want %s", read.DT, record.Time)
	}
	if read.Hostname != record.Host || read.Process != strconv.Itoa(record.Process) || read.Sequence != record.Sequence {
		t.Fatalf("read %+v from %s, process %d, number %d", read, record.Host, record.Process, record.Sequence)
	}
}

func TestFaultsKeepToTheirWindowAndRate(t *testing.T) {
	absent := func(a traffic.Account) int64 { return 3600 - a.Made }
	delayed := func(a traffic.Account) int64 { return a.Delayed }
	for fault, c := range map[string]struct {
		count func(traffic.Account) int64
		want  float64
	}{
		"loss=10%":          {func(a traffic.Account) int64 { return a.Lost }, 360},
		"loss=100%,host=3":  {func(a traffic.Account) int64 { return a.Lost }, 900},
		"duplicates=10%":    {func(a traffic.Account) int64 { return a.Duplicated }, 360},
		"malformed=10%":     {func(a traffic.Account) int64 { return a.Malformed }, 360},
		"no-time=10%":       {func(a traffic.Account) int64 { return a.NoTime }, 360},
		"bad-request=10%":   {func(a traffic.Account) int64 { return a.BadRequests }, 360},
		"late=10%,delay=5h": {delayed, 360},
		"stall,host=1":      {delayed, 900},
		"fall=60%":          {absent, 2160},
		"silence,host=4":    {absent, 900},
	} {
		records, accounts := play(t, plan(t, fault+",from=1h,for=1h"))
		if c.count(accounts[0]) != 0 || c.count(accounts[2]) != 0 ||
			math.Abs(float64(c.count(accounts[1]))-c.want) > 3*math.Sqrt(c.want) {
			t.Errorf("%s: want about %v in the middle hour alone, got %+v", fault, c.want, accounts)
		}
		ends, distinct := map[string]int64{}, int64(len(records))-accounts[1].Duplicated
		for _, record := range records {
			ends[record.Host] = max(ends[record.Host], int64(record.Sequence)+1)
		}
		missing := -distinct
		for _, end := range ends {
			missing += end
		}
		if missing != accounts[1].Lost {
			t.Errorf("%s: %d numbers are missing, but %d are lost", fault, missing, accounts[1].Lost)
		}
	}
}

func TestRestartsBeginAgainAtZero(t *testing.T) {
	records, _ := play(t, plan(t, "restart,from=20m,host=2", "restart,from=10m,host=2"))
	var firsts []time.Duration
	processes := map[int]bool{}
	for _, record := range records {
		if record.Host == traffic.HostName(2) && record.Sequence == 0 {
			firsts = append(firsts, record.Time.Sub(start).Truncate(time.Minute))
			processes[record.Process] = true
		}
	}
	if !slices.Equal(firsts, []time.Duration{0, 10 * time.Minute, 20 * time.Minute}) || len(processes) != 3 {
		t.Errorf("runs began at %v under processes %v", firsts, processes)
	}
}

func TestOneRecordAMinuteFromMidHour(t *testing.T) {
	_, accounts := play(t, traffic.Plan{Start: start.Add(45 * time.Minute), Duration: time.Hour, Hosts: 1, Rate: 1.0 / 60})
	if len(accounts) != 2 || accounts[0].Delivered() != 15 || accounts[1].Delivered() != 45 {
		t.Errorf("got %+v", accounts)
	}
}

func TestSizeAndCompressionAreRealistic(t *testing.T) {
	records, _ := play(t, plan(t))
	plain := lines(records)
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if _, err := w.Write(plain); err != nil || w.Close() != nil {
		t.Fatal("cannot compress", err)
	}
	size, ratio := len(plain)/len(records), float64(len(plain))/float64(packed.Len())
	t.Logf("%d bytes a record, compressed %.1f to 1", size, ratio)
	if size < 900 || size > 1200 || ratio < 5 || ratio > 8 {
		t.Error("want about 1 KB, and a ratio from 5 to 8")
	}
}

func TestAgentsAreManyAndSkewed(t *testing.T) {
	const total = 200_000
	g, err := traffic.New(traffic.Plan{Start: start, Duration: time.Second, Hosts: 1, Rate: total})
	if err != nil {
		t.Fatal(err)
	}
	uses := map[string]int{}
	for record := range g.Records() {
		_, rest, _ := bytes.Cut(record.Value, []byte(`"user_agent":"`))
		agent, _, _ := bytes.Cut(rest, []byte(`"`))
		uses[string(agent)]++
	}
	if top := slices.Max(slices.Collect(maps.Values(uses))); len(uses) < 20_000 || top < total/50 {
		t.Errorf("%d agents, the commonest used %d times", len(uses), top)
	}
}

func BenchmarkNext(b *testing.B) {
	g, err := traffic.New(traffic.Plan{Start: start, Duration: 24 * time.Hour, Hosts: 50, Rate: 100_000})
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		g.Next()
	}
}
