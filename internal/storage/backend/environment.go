package backend

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
)

// network is the variables that say how to reach a server, and which to trust.
var network = []string{"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"}

// Environment returns the variables, as NAME=VALUE, with which a child process reaches a root in a bucket as
// this process does. That keeps credentials out of its arguments and its input. Other roots need none.
func Environment(root string, how *config.S3) (variables []string) {
	if !config.IsS3(root) {
		return nil
	}
	variables = AWSEnvironment()
	if how != nil && how.Endpoint != "" {
		variables = append(variables, "AWS_ENDPOINT_URL_S3="+how.Endpoint)
	}
	if how != nil && how.Region != "" {
		variables = append(variables, "AWS_REGION="+how.Region)
	}
	return variables
}

// AWSEnvironment returns this process's variables that the AWS SDK and Go's HTTP client read.
func AWSEnvironment() (variables []string) {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, "AWS_") && !slices.Contains(network, strings.ToUpper(name)) {
			continue
		}
		// A job runs in a folder of its own, where a relative path would find nothing.
		if value != "" && (strings.HasSuffix(name, "_FILE") || name == "AWS_CA_BUNDLE") {
			if absolute, err := filepath.Abs(value); err == nil {
				value = absolute
			}
		}
		variables = append(variables, name+"="+value)
	}
	return variables
}
