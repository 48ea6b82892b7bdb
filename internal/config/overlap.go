package config

// SharesFolders reports whether an hour's folder of one source can be, or hold, one of the other's.
// It uses only their names and paths.
func (s *Source) SharesFolders(other *Source) bool { return overlap(s.ownPath(), other.ownPath()) }
