package machine_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hourgate/hourgate/gate/internal/mock"
)

// producer is a host that logs at a steady rate.
type producer struct {
	name, process string
	raw           string // If set, it sends this in place of records.
	every, skew   time.Duration
	next          time.Time
	number        int
	stopped       bool
	stampsSkew    bool   // Its Kafka timestamps are as wrong as its records' times.
	to            string // Its partitions, which it takes in turn.
	// Of each hundred records, how many are lost, held back and sent twice.
	lose, hold, repeat int
	held               []message
}

type message struct {
	value []byte
	sent  time.Time
	to    *mock.Partition
}

func (m message) deliver() { m.to.Append(m.value, m.sent) }

func (s *story) host(l line) {
	for _, name := range hostNames(l.words[0]) {
		at := slices.IndexFunc(s.hosts, func(p *producer) bool { return p.name == name })
		if at < 0 {
			at, s.hosts = len(s.hosts), append(s.hosts, &producer{name: name, every: time.Second, next: s.Now, to: "all"})
		}
		s.hosts[at].change(l.copy())
	}
	(&producer{}).change(l)
}

// hostNames reads a,b,c or, for h1 to h50, h*50.
func hostNames(text string) (names []string) {
	prefix, count, _ := strings.Cut(text, "*")
	n, err := strconv.Atoi(count)
	if err != nil {
		return strings.Split(text, ",")
	}
	for i := range n {
		names = append(names, prefix+strconv.Itoa(i+1))
	}
	return names
}

func (p *producer) change(l line) {
	p.every, p.skew = option(l, "every", time.ParseDuration, p.every), option(l, "skew", time.ParseDuration, p.skew)
	p.raw = option(l, "raw", asText, p.raw)
	p.process, p.to = option(l, "pid", asText, p.process), option(l, "to", asText, p.to)
	p.next, p.number = option(l, "since", asTime, p.next), option(l, "number", strconv.Atoi, p.number)
	p.lose, p.hold, p.repeat = option(l, "lose", strconv.Atoi, p.lose), option(l, "hold", strconv.Atoi, p.hold), option(l, "repeat", strconv.Atoi, p.repeat)
	for _, word := range l.words[1:] {
		switch word {
		case "stop", "resume":
			p.stopped = word == "stop"
		case "stamps":
			p.stampsSkew = true
		case "deliver":
			for _, m := range p.held {
				m.deliver()
			}
			p.held = nil
		default:
			l.t.Fatalf("a host cannot %s", word)
		}
	}
}

// produce delivers every host's records from before a time, in order of time.
func (s *story) produce(until time.Time) {
	var due []message
	for _, p := range s.hosts {
		to := s.partitions(p.to)
		for ; p.next.Before(until); p.next = p.next.Add(p.every) {
			if p.stopped {
				continue
			}
			m := message{record(p.name, p.process, p.number, p.next.Add(p.skew).Format(time.RFC3339)), p.next, to[p.number%len(to)]}
			if p.stampsSkew {
				m.sent = m.sent.Add(p.skew)
			}
			if p.raw != "" {
				m.value = []byte(p.raw)
			}
			// The faults fall in the middle of each hundred, so that a run's ends are whole.
			switch lot := (p.number + 50) % 100; {
			case lot < p.lose:
			case lot < p.hold:
				p.held = append(p.held, m)
			case lot < p.repeat:
				due = append(due, m, m)
			default:
				due = append(due, m)
			}
			p.number++
		}
	}
	slices.SortStableFunc(due, func(a, b message) int { return a.sent.Compare(b.sent) })
	for _, m := range due {
		m.deliver()
	}
}

func record(host, process string, number int, at string) []byte {
	return fmt.Appendf(nil, `{"hostname":%q,"server_pid":%q,"sequence":%d,"dt":%q}`, host, process, number, at)
}

// send appends records by hand, which take the times of at in turn. They use up the numbers of a
// steady host, if they are its and no number is given.
func (s *story) send(l line) {
	name, times := l.words[0], strings.Split(option(l, "at", asText, ""), ",")
	p := &producer{}
	if at := slices.IndexFunc(s.hosts, func(p *producer) bool { return p.name == name }); at >= 0 && l.options["number"] == "" {
		p = s.hosts[at]
	}
	p.number = option(l, "number", strconv.Atoi, p.number)
	to, raw := s.partitions(option(l, "to", asText, "0")), option(l, "raw", asText, "")
	for i := range option(l, "count", strconv.Atoi, 1) {
		dt := times[i%len(times)]
		if at, err := asTime(dt); err == nil {
			dt = at.Format(time.RFC3339)
		}
		to[i%len(to)].Append([]byte(cmp.Or(raw, string(record(name, p.process, p.number, dt)))), s.Now)
		p.number++
	}
}
