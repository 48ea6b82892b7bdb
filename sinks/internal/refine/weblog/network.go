package weblog

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"unsafe"
)

// Internet is the provenance of an address in none of a site's networks.
const Internet = "internet"

// Address returns the invalid address for text that is none. A port is left out, and an IPv4-mapped
// address becomes IPv4.
func Address(ip []byte) netip.Addr { return parseAddress(withoutPort(Trim(ip))) }

// withoutPort takes the address out of 192.0.2.1:80, [2001:db8::1]:80 or [2001:db8::1].
func withoutPort(text []byte) []byte {
	isPort := func(port []byte) bool { return len(port) > 0 && len(port) <= 5 && Leading(port, IsDigit) == len(port) }
	if inside, bracketed := bytes.CutPrefix(text, []byte("[")); bracketed {
		if address, after, closed := cut(inside, ']'); closed && (len(after) == 0 || after[0] == ':' && isPort(after[1:])) {
			return address
		}
	} else if address, port, _ := cut(text, ':'); isPort(port) { // An IPv6 address has a second colon.
		return address
	}
	return text
}

func parseAddress(ip []byte) netip.Addr {
	// A string of its own would be the row's only allocation, and ParseAddr keeps no part of this one.
	address, _ := netip.ParseAddr(unsafe.String(unsafe.SliceData(ip), len(ip)))
	return address.Unmap().WithZone("")
}

// Networks are a site's own, the narrowest first.
type Networks []network

type network struct {
	prefix netip.Prefix
	name   []byte
}

// NewNetworks takes CIDR blocks or single addresses, by the name of their provenance.
func NewNetworks(blocks map[string][]string) (Networks, error) {
	var networks Networks
	names := map[netip.Prefix]string{}
	for _, name := range slices.Sorted(maps.Keys(blocks)) {
		if name == "" || name == Internet {
			return nil, errors.New("a network needs a name, other than " + Internet)
		}
		for _, block := range blocks[name] {
			prefix, err := netip.ParsePrefix(block)
			if address := parseAddress([]byte(block)); address.IsValid() {
				prefix = netip.PrefixFrom(address, address.BitLen())
			} else if err != nil || prefix.Addr().Is4In6() {
				return nil, fmt.Errorf("%q, in %s, is not a network such as 10.0.0.0/8 or 2001:db8::/32", block, name)
			}
			prefix = prefix.Masked()
			if other, taken := names[prefix]; taken && other != name {
				return nil, fmt.Errorf("%s is in both %s and %s", prefix, other, name)
			}
			names[prefix] = name
			networks = append(networks, network{prefix, []byte(name)})
		}
	}
	slices.SortFunc(networks, func(a, b network) int { return b.prefix.Bits() - a.prefix.Bits() })
	return networks, nil
}

// Find names the narrowest network that holds the address, or returns nil.
func (n Networks) Find(address netip.Addr) []byte {
	for i := range n {
		if n[i].prefix.Contains(address) {
			return n[i].name
		}
	}
	return nil
}
