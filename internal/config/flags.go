package config

import "fmt"

// Roles returns, by flag, the key under flags that lists it.
func (f Flags) Roles() map[string]string {
	roles := map[string]string{}
	for role, names := range each[[]string](f) {
		for _, name := range names {
			roles[name] = role
		}
	}
	return roles
}

// KeepRoles refuses a flag that was raised in another role. The hours that already have it would
// seem to say what they do not.
func (f Flags) KeepRoles(raised map[string]string) error {
	for role, names := range each[[]string](f) {
		for _, name := range names {
			if was := raised[name]; was != "" && was != role {
				return fmt.Errorf("flags.%s has %s, which hours already carry as one of flags.%s: choose another name", role, name, was)
			}
		}
	}
	return nil
}
