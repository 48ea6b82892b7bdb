// Package iceberg publishes a loader's hours to an Iceberg table, by running the program hourgate-iceberg.
//
// That is a program of its own because Iceberg's Go library cannot be linked beside the Arrow that hourgate
// uses. Package icebergtable is its body. A Request goes to its standard input, and a Reply comes back.
package iceberg

import (
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/output"
	"github.com/hourgate/hourgate/internal/wire"
)

// Action is what a Request asks for.
type Action string

// Each action but Check makes the table if it is absent. Publish, Withdraw and Purge make one snapshot.
const (
	// Check changes nothing. It fails if Prepare would.
	Check Action = "check"
	// Prepare adds the columns that the table lacks.
	Prepare  Action = "prepare"
	Publish  Action = "publish"
	Withdraw Action = "withdraw"
	// Purge deletes the source's hours from Since to the change's.
	Purge Action = "purge"
)

// Request is all that the program is told.
type Request struct {
	wire.V1
	Action  Action         `json:"action"`
	Iceberg config.Iceberg `json:"iceberg"`
	// Columns are those that refine writes, less the two of the partitions.
	Columns []Column `json:"columns"`

	// Root is the storage root, and Kerberos and S3 say how to reach it.
	Root     string                  `json:"root"`
	Kerberos *config.StorageKerberos `json:"kerberos,omitempty"`
	S3       *config.S3              `json:"s3,omitempty"`

	Source string `json:"source,omitempty"`
	output.Change
	// Work, relative to Root, has the files to publish.
	Work string `json:"work,omitempty"`
	// First is the source's first hour in the table, unless the table knows one.
	First hour.Hour `json:"first"`
	// Since, except in a Purge, is the hour after the ready one before the change's. The gate leaves hours out after a long silence,
	// and those must not hold good-through back.
	Since hour.Hour `json:"since"`
}

// Column has the meaning of a table.Field, whose package the program cannot import.
type Column struct {
	Name   string   `json:"name"`
	Type   string   `json:"type"`
	Fields []Column `json:"fields,omitempty"`
}

// Reply is what the program prints.
type Reply struct {
	wire.V1
	Error string `json:"error,omitempty"`
	// FieldIDs answers Prepare. Its keys are paths such as tags, tags.element, tls_map.key and normalized_host.project.
	FieldIDs map[string]int `json:"field_ids,omitempty"`
	// Warning tells of old snapshots or files that could not be deleted. The change itself was made.
	Warning string `json:"warning,omitempty"`
}
