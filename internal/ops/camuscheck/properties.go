package camuscheck

import (
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/hourgate/hourgate/internal/hadoop/jobconf"
)

const (
	historyKey      = "etl.execution.history.path"
	destinationKey  = "etl.destination.path"
	whitelistKey    = "kafka.whitelist.topics"
	blacklistKey    = "kafka.blacklist.topics"
	streamConfigKey = "eventstreamconfig.uri"

	matchTimeout = time.Second
)

var (
	listSeparator  = regexp.MustCompile(`\s*,\s*`)
	countWithComma = regexp.MustCompile(`\{\d+,\d*\}`)
)

// job is what the check needs of a Camus job's properties.
type job struct {
	history, destination string
	lists                topicLists
}

func readJob(file string, overrides []string, log *slog.Logger) (job, error) {
	properties, err := jobconf.Read(file)
	if err != nil {
		return job{}, err
	}
	for _, override := range overrides {
		key, value, ok := strings.Cut(override, "=")
		if !ok {
			return job{}, fmt.Errorf("-D takes key=value, not %q", override)
		}
		if !slices.Contains([]string{historyKey, destinationKey, whitelistKey, blacklistKey}, key) {
			log.Warn("-D names a key that has no effect on the check", "key", key)
		}
		properties[key] = value
	}
	for key, value := range properties {
		properties[key] = strings.TrimSpace(value)
	}
	for _, key := range []string{historyKey, destinationKey} {
		if properties[key] == "" {
			return job{}, fmt.Errorf("%s does not set %s", file, key)
		}
	}
	if _, listed := properties[whitelistKey]; !listed && properties[streamConfigKey] != "" {
		return job{}, fmt.Errorf("%s takes its topics from %s, which hourgate does not ask; name them with -D %s=LIST", file, streamConfigKey, whitelistKey)
	}
	j := job{history: properties[historyKey], destination: properties[destinationKey]}
	if j.lists.white, err = compileList(whitelistKey, properties[whitelistKey]); err != nil {
		return job{}, err
	}
	j.lists.black, err = compileList(blacklistKey, properties[blacklistKey])
	return j, err
}

// topicLists are nil where empty. They are Java's expressions, whose look-arounds package regexp lacks.
type topicLists struct{ white, black *regexp2.Regexp }

func compileList(key, list string) (*regexp2.Regexp, error) {
	if list == "" {
		return nil, nil
	}
	if count := countWithComma.FindString(list); count != "" {
		return nil, fmt.Errorf("%s: a comma separates expressions, so %s cannot be used", key, count)
	}
	pattern, err := regexp2.Compile(`\A(?:`+listSeparator.ReplaceAllString(list, "|")+`)\z`, regexp2.None)
	if err != nil {
		return nil, fmt.Errorf("%s is not a list of regular expressions: %w", key, err)
	}
	pattern.MatchTimeout = matchTimeout
	return pattern, nil
}

func (l topicLists) choose(topic string) (bool, error) {
	if l.black != nil {
		if barred, err := matches(blacklistKey, l.black, topic); barred || err != nil {
			return false, err
		}
	}
	if l.white == nil {
		return true, nil
	}
	return matches(whitelistKey, l.white, topic)
}

func matches(key string, pattern *regexp2.Regexp, topic string) (bool, error) {
	matched, err := pattern.MatchString(topic)
	if err != nil {
		return false, fmt.Errorf("%s: %w", key, err)
	}
	return matched, nil
}
