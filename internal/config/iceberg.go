package config

import (
	"path"
	"regexp"
	"strings"
	"time"
)

// The two columns by which an Iceberg table is partitioned.
const (
	SourceColumn = "source"
	HourColumn   = "hour_start"
)

// icebergFolder is where new tables go, under the storage root.
const icebergFolder = "iceberg"

// Iceberg is the table that a refine loader publishes to, and its REST catalog. It names files, and holds no secret.
type Iceberg struct {
	Catalog string `yaml:"catalog" json:"catalog"`
	// Table is NAMESPACE.TABLE. The namespace may have several levels.
	Table string `yaml:"table" json:"table"`
	// Warehouse chooses one, in a catalog that serves several.
	Warehouse string `yaml:"warehouse" json:"warehouse,omitempty"`
	CAFile    string `yaml:"ca_file" json:"ca_file,omitempty"`
	// At most one of these three is set.
	TokenFile string `yaml:"token_file" json:"token_file,omitempty"`
	OAuth     *OAuth `yaml:"oauth" json:"oauth,omitempty"`
	SigV4     *SigV4 `yaml:"sigv4" json:"sigv4,omitempty"`
	// KeepSnapshots is how long hourgate's own snapshots stay, for readers that have begun and for time travel.
	KeepSnapshots time.Duration `yaml:"keep_snapshots" json:"keep_snapshots"`
}

// OAuth is a login with client credentials.
type OAuth struct {
	ClientID         string `yaml:"client_id" json:"client_id"`
	ClientSecretFile string `yaml:"client_secret_file" json:"client_secret_file"`
	// TokenURL is the catalog's own endpoint if it is empty.
	TokenURL string `yaml:"token_url" json:"token_url,omitempty"`
	Scope    string `yaml:"scope" json:"scope,omitempty"`
}

// SigV4 signs each request with the AWS SDK's usual credentials.
type SigV4 struct {
	Region  string `yaml:"region" json:"region"`
	Service string `yaml:"service" json:"service"`
}

func (i *Iceberg) setDefaults() { *i = Iceberg{KeepSnapshots: 5 * day} }
func (o *OAuth) setDefaults()   { *o = OAuth{Scope: "catalog"} }
func (s *SigV4) setDefaults()   { *s = SigV4{Service: "glue"} }

// Folder is where the table is made, under the storage root.
func (i *Iceberg) Folder() string {
	return path.Join(icebergFolder, strings.ReplaceAll(i.Table, ".", "/"))
}

var tableName = regexp.MustCompile(`^[\w-]{1,128}(\.[\w-]{1,128}){1,4}$`)

func (v *validator) iceberg(loader key, c *Config, l *Loader) {
	at, i := loader.child("iceberg"), l.Iceberg
	if i == nil {
		return
	}
	v.require(l.Type == Refine, at, "is for the type refine")
	v.require(l.Output == "", loader.child("output"), "cannot be used with iceberg: add a second loader to write a folder too")
	v.require(l.When == WhenGood, loader.child("when"), "must be good: an Iceberg table holds only good hours")
	v.endpoint(at, "catalog", i.Catalog, "", i.CAFile)
	v.require(!strings.Contains(i.Catalog, "@"), at.child("catalog"), "must hold no credentials: use token_file, oauth or sigv4")
	v.require(!strings.HasSuffix(strings.TrimSuffix(i.Catalog, "/"), "/v1"), at.child("catalog"), "must be the catalog's address without /v1")
	v.require(tableName.MatchString(i.Table), at.child("table"), "must be NAMESPACE.TABLE, in letters, digits, _ and -, not %.80q", i.Table)
	within(v, at.child("keep_snapshots"), i.KeepSnapshots, time.Millisecond, 365*day)
	v.icebergLogin(at, i)
	for _, other := range c.Loaders {
		same := other.Name != l.Name && other.Iceberg != nil && strings.EqualFold(other.Iceberg.Table, i.Table)
		for _, s := range c.Sources {
			v.require(!same || !l.Loads(s.Name) || !other.Loads(s.Name), at.child("table"), "gets source %s from loader %s too, and each would replace the other's hours", s.Name, other.Name)
		}
		v.require(!strings.HasPrefix(other.Output, icebergFolder+"/"), at, "keeps its table under %s/, where loader %s has its output", icebergFolder, other.Name)
	}
	for _, s := range c.Sources {
		v.require(!strings.HasPrefix(s.ownPath(), icebergFolder+"/"), at, "keeps its table under %s/, where source %s has its path", icebergFolder, s.Name)
	}
}

func (v *validator) icebergLogin(at key, i *Iceberg) {
	v.fileName(at.child("token_file"), i.TokenFile)
	v.require(i.TokenFile == "" || i.OAuth == nil, at.child("oauth"), "cannot be used with token_file")
	v.require(i.SigV4 == nil || i.TokenFile == "" && i.OAuth == nil, at.child("sigv4"), "cannot be used with token_file or oauth")
	v.require(i.SigV4 == nil || i.SigV4.Region != "", at.child("sigv4.region"), "is required")
	if o := i.OAuth; o != nil {
		at = at.child("oauth")
		v.require(o.ClientID != "" && !strings.Contains(o.ClientID, ":"), at.child("client_id"), "is required, and can have no colon")
		v.require(o.ClientSecretFile != "", at.child("client_secret_file"), "is required")
		v.fileName(at.child("client_secret_file"), o.ClientSecretFile)
		if o.TokenURL != "" {
			v.endpoint(at, "token_url", o.TokenURL, "", "")
		}
	}
}
