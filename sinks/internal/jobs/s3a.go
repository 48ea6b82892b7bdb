package jobs

import (
	"os"
	"strconv"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
)

// hadoopEncryption has Hadoop's name for each value of storage.s3.encryption.
var hadoopEncryption = map[string]string{"AES256": "AES256", "aws:kms": "SSE-KMS", "aws:kms:dsse": "DSSE-KMS"}

// withS3A adds the properties with which Hadoop's S3A client reads and writes a root in a bucket. None is a
// secret: that client finds its credentials in the environment.
func withS3A(t *launcher.Task, properties map[string]string) map[string]string {
	if !config.IsS3(t.Root) {
		return properties
	}
	how := config.S3{}
	if t.S3 != nil {
		how = *t.S3
	}
	for name, value := range map[string]string{
		"fs.s3.impl":                    "org.apache.hadoop.fs.s3a.S3AFileSystem",
		"fs.AbstractFileSystem.s3.impl": "org.apache.hadoop.fs.s3a.S3A",
		"fs.s3a.endpoint":               how.Endpoint,
		"fs.s3a.endpoint.region":        os.Getenv("AWS_REGION"),
		"fs.s3a.path.style.access":      strconv.FormatBool(how.PathStyle),
		"fs.s3a.encryption.algorithm":   hadoopEncryption[how.Encryption],
		"fs.s3a.encryption.key":         how.KMSKey,
	} {
		if value != "" {
			properties[name] = value
		}
	}
	return properties
}
