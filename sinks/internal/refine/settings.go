package refine

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hourgate/hourgate/sinks/internal/refine/weblog"
	"github.com/hourgate/hourgate/sinks/internal/refine/wikimedia"
)

// The loader's properties that refine reads.
const (
	propertyPrefix     = "refine."
	cityProperty       = "refine.city_database"
	ispProperty        = "refine.isp_database"
	agentRulesProperty = "refine.user_agent_rules"
	versionProperty    = "refine.record_version"
	excludeProperty    = "refine.exclude"
	domainsProperty    = "refine.domains"
	wikisProperty      = "refine.pageview_domains"
	absentProperty     = "refine.max_absent"
	networksProperty   = "refine.networks." // And the network's name.
)

var knownProperties = []string{
	cityProperty, ispProperty, agentRulesProperty, versionProperty, excludeProperty, domainsProperty, wikisProperty,
	absentProperty, networksProperty + "NAME",
}

// settings are what the properties say.
type settings struct {
	files   map[string]string // By property.
	version []byte
	// excluded holds the hosts, by sequence number.
	excluded map[int64][]string
	site     *wikimedia.Site
	networks weblog.Networks
	// maxAbsent is the percentage of the hour's records that another importer's files may lack.
	maxAbsent float64
}

func readSettings(job Job) (*settings, error) {
	s := &settings{files: map[string]string{}, version: []byte("1"), site: wikimedia.NewSite(), maxAbsent: 2}
	networks := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(job.Properties)) {
		value := strings.TrimSpace(job.Properties[key])
		var err error
		switch key {
		case cityProperty, ispProperty, agentRulesProperty:
			if value != "" && !filepath.IsAbs(value) {
				value = filepath.Join(job.Base, value)
			}
			s.files[key] = value
		case versionProperty:
			s.version = []byte(value)
		case excludeProperty:
			s.excluded, err = readExclusions(value)
		case absentProperty:
			s.maxAbsent, err = readPercentage(value)
		case domainsProperty:
			s.site.Domains, err = readDomains(value)
		case wikisProperty:
			s.site.Wikis = wikimedia.Wikis{Families: make([]wikimedia.Family, 1)}
			s.site.Wikis.Families[0].Domains, err = readDomains(value)
		default:
			if name, ok := strings.CutPrefix(key, networksProperty); ok {
				networks[name] = items(value, ",;")
				s.site.Networks = networks
			} else if strings.HasPrefix(key, propertyPrefix) {
				err = fmt.Errorf("unknown; refine has %s", strings.Join(knownProperties, ", "))
			}
		}
		if err != nil {
			return nil, badProperty(key, err)
		}
	}
	var err error
	if s.networks, err = weblog.NewNetworks(s.site.Networks); err != nil {
		return nil, badProperty(networksProperty+"NAME", err)
	}
	return s, nil
}

// CheckProperties finds an unknown key or a bad value, and opens no file. It passes over a value that
// has variables, since they are known only for an hour.
func CheckProperties(properties map[string]string) error {
	known := maps.Clone(properties)
	maps.DeleteFunc(known, func(key, value string) bool {
		return strings.Contains(value, "${") && (slices.Contains(knownProperties, key) || strings.HasPrefix(key, networksProperty))
	})
	_, err := readSettings(Job{Properties: known})
	return err
}

func badProperty(key string, err error) error { return fmt.Errorf("property %s: %w", key, err) }

// items splits a list at white space and at the separators.
func items(list, separators string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(separators, r) })
}

func readPercentage(text string) (float64, error) {
	if percent, err := strconv.ParseFloat(text, 64); err == nil && percent >= 0 && percent <= 100 {
		return percent, nil
	}
	return 0, fmt.Errorf("%.80q is not a number from 0 to 100, with no %%", text)
}

func readDomains(list string) ([]string, error) {
	form := regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	domains := items(strings.ToLower(list), ",;")
	for _, domain := range domains {
		if !form.MatchString(domain) {
			return nil, fmt.Errorf("%q is not a domain such as example.org, which covers its subdomains too", domain)
		}
	}
	return domains, nil
}

func readExclusions(list string) (map[int64][]string, error) {
	excluded := map[int64][]string{}
	for _, pair := range items(regexp.MustCompile(`[ \t]*,[ \t]*`).ReplaceAllString(list, ","), ";") {
		host, number, _ := strings.Cut(pair, ",")
		sequence, err := strconv.ParseInt(number, 10, 64)
		if err != nil || host == "" {
			return nil, fmt.Errorf("%q is not HOSTNAME,SEQUENCE; put spaces, semicolons or line breaks between pairs", pair)
		}
		excluded[sequence] = append(excluded[sequence], host)
	}
	return excluded, nil
}

func (s *settings) excludes(r *row) bool {
	if len(s.excluded) == 0 {
		return false
	}
	sequence, ok := r.values[r.sequence].Int64()
	return ok && slices.Contains(s.excluded[sequence], string(r.text(r.host)))
}
