// Package weblog holds the refined table's rules that suit any web log. Text is UTF-8, and nil is NULL.
package weblog

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"

	"github.com/hourgate/hourgate/internal/storage/table"
)

// Trim removes spaces and control characters from both ends.
func Trim(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// Begins tells whether text begins with one of the prefixes.
func Begins(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}

// Contains tells whether text contains one of the parts.
func Contains(text []byte, parts ...string) bool {
	for _, part := range parts {
		if bytes.Contains(text, []byte(part)) {
			return true
		}
	}
	return false
}

// Length counts UTF-16 units, as the JVM does.
func Length(text []byte) (units int) {
	for _, r := range string(text) {
		units += utf16.RuneLen(r)
	}
	return units
}

func IsLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// Leading counts the bytes at the start of text that pass the test.
func Leading(text []byte, test func(byte) bool) int {
	n := 0
	for n < len(text) && test(text[n]) {
		n++
	}
	return n
}

// Within tells whether name is one of the domains, or lies under one.
func Within(name string, domains []string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool {
		before, ok := strings.CutSuffix(name, domain)
		return ok && (before == "" || strings.HasSuffix(before, "."))
	})
}

// Embedded decodes a list that is part of the binary. Call it on first use, so that no start waits for it.
func Embedded[T any](file string) (list T) {
	decoder := yaml.NewDecoder(strings.NewReader(file))
	decoder.KnownFields(true)
	if err := decoder.Decode(&list); err != nil {
		panic(fmt.Sprintf("an embedded list: %v", err))
	}
	return list
}

// Map takes keys and values in turn. It copies them into one block, since caches hold many maps.
func Map(texts ...string) table.SharedMap {
	block, entries := []byte(strings.Join(texts, "")), make([]table.Entry, len(texts)/2)
	for i := range entries {
		key, value := len(texts[2*i]), len(texts[2*i+1])
		entries[i], block = table.Entry{Key: block[:key], Value: block[key : key+value]}, block[key+value:]
	}
	return table.Share(entries)
}
