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

// KeepRoles refuses a configuration that gives a flag's name a new role, such as good in place of checked. The
// hours that already have that file would otherwise seem to have a verdict that they never got.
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
