package weblog

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"unsafe"
)

// Internet is the provenance of an address in none of a site's networks.
const Internet = "internet"

// Address returns the invalid address for text that is none. An IPv4-mapped address becomes IPv4.
func Address(ip []byte) netip.Addr {
	ip = Trim(ip)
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
			if address := Address([]byte(block)); address.IsValid() {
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
