package infer

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/hourgate/hourgate/internal/record/scan"
)

var (
	podNames     = []string{"kubernetes_pod_name", "k8s_pod_name", "pod_name", "pod"}
	machineNames = []string{"hostname", "host_name", "host_hostname", "server_hostname", "agent_hostname", "beat_hostname", "node_name", "machine"}
	// siteNames hold the name that the client asked for. In nginx and Caddy, so does host.
	siteNames = []string{"http_host", "uri_host", "request_host", "authority", "url_domain", "server_name", "vhost"}
	siteValue = regexp.MustCompile(`^www\.|^[^:]+:\d+$`)
)

// chooseHost also reports whether the hosts are pods.
func (s *sample) chooseHost() (c choice, ephemeral bool) {
	const without = " Without one, hourgate cannot tell that one machine has gone silent."
	c.why = "No key is known to name the machine that wrote the record." + without
	if keys := s.named("host"); len(keys) > 0 {
		c.why = fmt.Sprintf("In most logs, %s is the site that the client asked for. Put it here only if it names the machine that wrote the record.", listed(keys)) + without
	}
	for _, k := range s.named(slices.Concat(podNames, machineNames)...) {
		switch {
		case k.containers > 0 || k.filled == 0:
		case !nearlyAll(k.filled, len(s.records)):
			c.why = fmt.Sprintf("%s may name the machine, but over a tenth of the records lack it.", quote(k.path)) + without
		case s.namesSites(k):
			c.why = fmt.Sprintf("%s seems to hold the site that the client asked for. Put it here only if it names the machine.", quote(k.path)) + without
		default:
			return choice{k.path, "The machine that wrote the record, not the site that the client asked for."}, rank(k.path, podNames) < len(podNames)
		}
	}
	return c, false
}

// namesSites reports whether a key has values that only a site has, or mostly repeats a key that names the site.
func (s *sample) namesSites(k *key) bool {
	paths, alike, certain := []string{k.path}, 0, false
	for _, site := range s.named(siteNames...) {
		paths = append(paths, site.path)
	}
	s.each(paths, func(_ []byte, values []scan.Value) {
		name := textOf(values[0])
		certain = certain || siteValue.Match(name)
		if slices.ContainsFunc(values[1:], func(site scan.Value) bool { return bytes.EqualFold(textOf(site), name) }) {
			alike++
		}
	})
	return certain || nearlyAll(alike, k.filled)
}
