package traffic

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Kind is what a Fault does, spelled as on the command line.
type Kind string

// The kinds of fault.
const (
	Loss       Kind = "loss"        // A percentage of records take a number and never arrive.
	Duplicates Kind = "duplicates"  // A percentage arrive twice.
	Malformed  Kind = "malformed"   // A percentage are cut short.
	NoTime     Kind = "no-time"     // A percentage have "-" for their time.
	BadRequest Kind = "bad-request" // A percentage have the method <BADREQ>.
	Late       Kind = "late"        // A percentage arrive after Delay.
	Fall       Kind = "fall"        // A percentage of requests are not made, which leaves no gap.
	Restart    Kind = "restart"     // At From, numbers begin again at 0 under a new process id.
	Stall      Kind = "stall"       // Everything is held until the window ends.
	Silence    Kind = "silence"     // No request is made; afterwards the numbers go on with no gap.
)

// takesPercent has an entry for every kind.
var takesPercent = map[Kind]bool{
	Loss: true, Duplicates: true, Malformed: true, NoTime: true, BadRequest: true, Late: true,
	Fall: true, Restart: false, Stall: false, Silence: false,
}

// FaultHelp explains the spelling that ParseFault reads, for a command's usage text.
const FaultHelp = `A fault is KIND[=PERCENT] and options, joined by commas: loss=3%,from=1h,for=1h,host=7

  loss=P%          records take a number and never arrive
  duplicates=P%    records arrive twice
  malformed=P%     records are cut short, so they are not JSON
  no-time=P%       records have "-" for their time
  bad-request=P%   records have the method <BADREQ>
  late=P%,delay=D  records arrive D late
  fall=P%          traffic falls, with no gap in the numbers
  restart          numbers begin again at 0, under a new process id
  stall,for=D      records are held until the window ends
  silence          nothing is sent

  from=D           begins this long after the start, such as 90m (default 0)
  for=D            lasts this long (default: to the end)
  host=N           only this host, counted from 1 (default: all)`

// Fault is one thing that goes wrong for the requests made in [From, Until).
type Fault struct {
	Kind    Kind
	From    time.Time     // Zero: from the start.
	Until   time.Time     // Zero: to the end.
	Host    int           // Counted from 1. Zero: every host.
	Percent float64       // Each record's chance, for the kinds that take one.
	Delay   time.Duration // For Late.
}

func (f *Fault) covers(host int, now time.Time) bool {
	return (f.Host == 0 || f.Host == host) && !now.Before(f.From) && (f.Until.IsZero() || now.Before(f.Until))
}

// ParseFault reads the spelling that FaultHelp describes. Its times count from start.
func ParseFault(text string, start time.Time) (Fault, error) {
	f, err := parseFault(text, start)
	if err != nil {
		return Fault{}, fmt.Errorf("fault %q: %w", text, err)
	}
	return f, nil
}

func parseFault(text string, start time.Time) (f Fault, err error) {
	parts := strings.Split(text, ",")
	kind, percent := cutOption(parts[0])
	f.Kind = Kind(kind)
	if err = f.Kind.validate(); err != nil {
		return f, err
	}
	if percent != "" {
		// Without the sign, 0.03 could mean a share or a percentage.
		number, signed := strings.CutSuffix(percent, "%")
		if f.Percent, err = strconv.ParseFloat(strings.TrimSpace(number), 64); err != nil || !signed {
			return f, fmt.Errorf("%q is not a percentage such as 3%% or 0.5%%", percent)
		}
	}

	var from, length time.Duration
	seen := map[string]bool{}
	for _, part := range parts[1:] {
		name, value := cutOption(part)
		switch name {
		case "from":
			from, err = parseDuration(name, value, 0)
		case "for":
			length, err = parseDuration(name, value, 1)
		case "delay":
			f.Delay, err = parseDuration(name, value, 1)
		case "host":
			if f.Host, err = strconv.Atoi(value); err != nil || f.Host < 1 {
				err = fmt.Errorf("host %q is not a number from 1 up", value)
			}
		default:
			err = fmt.Errorf("unknown option %q; the options are from, for, host and delay", name)
		}
		if err != nil {
			return f, err
		}
		if seen[name] {
			return f, fmt.Errorf("%s is given twice", name)
		}
		seen[name] = true
	}
	f.From = start.Add(from)
	if length > 0 {
		f.Until = f.From.Add(length)
	}
	return f, f.validateOptions()
}

func cutOption(part string) (name, value string) {
	name, value, _ = strings.Cut(part, "=")
	return strings.TrimSpace(name), strings.TrimSpace(value)
}

func parseDuration(name, value string, least time.Duration) (time.Duration, error) {
	d, err := time.ParseDuration(value)
	if err != nil {
		return 0, fmt.Errorf("%s %q is not a duration such as 90s, 10m or 1h30m", name, value)
	}
	if d < least {
		return 0, fmt.Errorf("%s cannot be %s", name, value)
	}
	return d, nil
}

func (k Kind) validate() error {
	if _, ok := takesPercent[k]; !ok {
		return fmt.Errorf("unknown kind %q; the kinds are %v", k, slices.Sorted(maps.Keys(takesPercent)))
	}
	return nil
}

// validate refuses a fault that could do nothing in the plan, since its author expects it to.
func (f *Fault) validate(p Plan) error {
	if err := f.Kind.validate(); err != nil {
		return err
	}
	switch {
	case f.Host < 0 || f.Host > p.Hosts:
		return fmt.Errorf("there is no host %d in a fleet of %d", f.Host, p.Hosts)
	case !f.From.Before(p.Start.Add(p.Duration)):
		return fmt.Errorf("it begins after %s, but the traffic lasts %s", f.From.Sub(p.Start), p.Duration)
	case !f.Until.IsZero() && !f.Until.After(later(f.From, p.Start)):
		return errors.New("it ends before it, or the traffic, begins")
	case f.Kind == Restart && !f.From.After(p.Start):
		return errors.New("needs a time after the start, such as from=30m")
	}
	return f.validateOptions()
}

func (f *Fault) validateOptions() error {
	switch {
	case takesPercent[f.Kind] && !(f.Percent > 0 && f.Percent <= 100):
		return fmt.Errorf("needs a percentage above 0 and at most 100, such as %s=3%%", f.Kind)
	case !takesPercent[f.Kind] && f.Percent != 0:
		return errors.New("takes no percentage")
	case f.Kind == Late && f.Delay <= 0:
		return errors.New("needs a delay, such as delay=20m")
	case f.Kind != Late && f.Delay != 0:
		return errors.New("only late takes a delay")
	case f.Kind == Stall && f.Until.IsZero():
		return errors.New("needs an end, such as for=10m")
	case f.Kind == Restart && !f.Until.IsZero():
		return errors.New("happens at one instant: give from, and no for")
	}
	return nil
}
