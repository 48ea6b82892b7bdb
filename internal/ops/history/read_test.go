package history

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/hour"
)

func TestEveryFormGivesTheSameFigures(t *testing.T) {
	const want = "1 hour: 1900000 unique, 5% missing"
	h, _ := hour.Parse("2020-03-14T15")
	for name, text := range map[string]string{
		"hive":    "s.count_actual\ts.count_duplicate\ts.count_lost\ts.count_incomplete\ts.year\ts.month\ts.day\ts.hour\n1900500\t500\t100000\t\\N\t2020\t3\t14\t15\nTime taken: 1.2 seconds, Fetched: 1 row(s)\n",
		"beeline": "INFO  : OK\n+----+----+\n| t.dt | t.count_actual | t.count_expected |\n+----+----+\n| 2020-03-14 15:00:00.0 | 1900000 | 2000000 |\n| 2020-03-14 16:00:00.0 | NULL | NULL |\n+----+----+\n| t.dt | t.count_actual | t.count_expected |\n2 rows selected (0.1 seconds)\n",
		"quoted":  "'hour','count_unique','percent_missing'\n'2020-03-14T15','1900000','5.0'\n",
		"spark":   "webrequest_source,ts,count_actual,count_different\ntext,2020-03-14T16:00:00.000+01:00,1.9E6,100000\nupload,2020-03-14T15:00:00.000Z,1,0\n",
		"english": "\ufeffTraffic by hour,,,\r\n,,,\r\nDate,Hour,Count Actual,Percent Lost\r\n3/14/2020,3:00 PM,\"1,900,000\",5.00%\r\n,,,\r\nTotal,,\"1,900,000\",\r\n",
		"german":  "sep=;\nHOUR;COUNT_ACTUAL;COUNT_LOST\n14.03.2020 15:00;1.900.000;100.000\n",
		"french":  "date;hour;count_actual;percent_lost\n14/03/2020;15;1\u202f900\u202f000;5,0 %\n",
		"twice":   "dt,count_actual,count_lost\n1584198000,1900000,100000\n2020-03-14 15:00,1900000.0,100000\n",
	} {
		file, err := Read(strings.NewReader(text), "text")
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := fmt.Sprintf("%d hour: %d unique, %v%% missing", len(file.Hours), file.Hours[h].CountUnique, file.Hours[h].PercentMissing); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	const header = "hour,count_actual\n"
	for _, c := range []struct{ text, want string }{
		{"", "no line is a header"},
		{"PK\x03\x04\x00", "not UTF-8 text"},
		{header, "no row below the header on line 1"},
		{header + "01/02/2020 14:00,5", `line 2: "01/02/2020 14:00" is ambiguous`},
		{header + "13/02/2020 14:00,5\n02/13/2020 15:00,5", "is ambiguous"},
		{header + "2020-02-01T14,1.234", `line 2: column count_actual: "1.234" is ambiguous`},
		{header + "2020-02-01T14,1.23E+08", "has lost digits"},
		{header + "2020-02-01T14,1.5", "not a whole number"},
		{header + "2020-02-01T14,-1", "negative"},
		{header + "2020-02-01T14,1,234", "line 2: it has 3 fields"},
		{header + "2020-02-01T14,5\n\n2020-02-01T14,6", "line 4: hour 2020-02-01T14 is on line 2 too"},
		{header + "2020-02-01T14,\"5\n", "line 2: "},
		{header + "2020-02-01,5", "not a date with an hour"},
		{header + "2020-02-01 14:30,5", "not the start of an hour"},
		{header + "2020-02-01T14,5\nonly showing top 20 rows", "cut short"},
		{header + strings.Repeat("1", maxLine+1), "line 2: it is over 64 KiB"},
		{"year,month,day,hour,count_actual\n2020,2,30,1,5", "there is no year 2020, month 2, day 30"},
		{"year,month,day,count_actual\n2020,2,3,5", "needs the columns"},
		{"webrequest_source," + header + "text.,2020-02-01T14,5", "is not the name of a source"},
		{"hostname," + header, "figures by host"},
		{"count_actual," + header, "two columns are named count_actual"},
		{"webrequest_source," + header + "upload,2020-02-01T14,5", `such as "upload"`},
	} {
		if _, err := Read(strings.NewReader(c.text), "text"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %v, want %s", c.text, err, c.want)
		}
	}
}
