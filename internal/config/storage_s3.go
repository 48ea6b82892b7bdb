package config

import "strings"

// maxObjectCommit keeps a segment, with the fetch that passes commit.size, under the 5 GB that one copy can take.
const maxObjectCommit = 3 << 30

// S3 says how to reach a bucket. It holds no secret, so child processes are given it. Credentials come from
// the AWS SDK's usual places.
type S3 struct {
	// Endpoint is the URL of a store other than AWS's.
	Endpoint string `yaml:"endpoint" json:"endpoint,omitempty"`
	Region   string `yaml:"region" json:"region,omitempty"`
	// PathStyle puts the bucket in the URL's path, not in its host name.
	PathStyle bool `yaml:"path_style" json:"path_style,omitempty"`
	// Encryption is the server-side encryption of new objects. Without it the bucket's default applies.
	Encryption string `yaml:"encryption" json:"encryption,omitempty"`
	KMSKey     string `yaml:"kms_key" json:"kms_key,omitempty"`
}

// IsS3 reports whether a storage root is in a bucket.
func IsS3(root string) bool { return strings.HasPrefix(strings.ToLower(root), "s3:") }

func (v *validator) storageS3(c *Config) {
	for i := 0; IsS3(c.Storage.Root) && i < len(c.Sources); i++ {
		v.require(c.Sources[i].Commit.Size <= maxObjectCommit, key("sources").item(i).child("commit.size"),
			"must be at most %s on S3, which copies no larger segment", Bytes(maxObjectCommit))
	}
	s := c.Storage.S3
	if s == nil {
		return
	}
	v.require(IsS3(c.Storage.Root), "storage.s3", "needs a storage.root that begins with s3://")
	if s.Endpoint != "" {
		v.endpoint("storage.s3", "endpoint", s.Endpoint, "", "")
		v.require(!strings.Contains(s.Endpoint, "@"), "storage.s3.endpoint", "must hold no credentials: they come from AWS_ACCESS_KEY_ID and the SDK's other usual places")
	}
	if s.Encryption != "" {
		v.oneOf("storage.s3.encryption", &s.Encryption, "AES256", "aws:kms", "aws:kms:dsse")
	}
	v.require(s.KMSKey == "" || strings.HasPrefix(s.Encryption, "aws:kms"), "storage.s3.kms_key", "needs encryption: aws:kms")
}
