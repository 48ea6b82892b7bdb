package query

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/wire"
)

// ChildCommand is the hidden command of hourgate that calls Serve.
const ChildCommand = "run-query"

// QuotedRows is how many rows a Reply spells out.
const QuotedRows = 5

// Request is what the daemon gives a child, on standard input.
type Request struct {
	wire.V1
	Query
	Root     string                  `json:"root"`
	Kerberos *config.StorageKerberos `json:"kerberos,omitempty"`
	S3       *config.S3              `json:"s3,omitempty"`
}

// Reply is what the child prints.
type Reply struct {
	wire.V1
	// Count is nil unless the query ran to its end.
	Count *int     `json:"count"`
	First []string `json:"first,omitempty"`
	Error string   `json:"error,omitempty"`
}

// Serve runs one query. A query's own failure goes in the reply. Serve returns an error only if it
// cannot read the request or write the reply.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	var request Request
	if err := json.NewDecoder(in).Decode(&request); err != nil {
		return fmt.Errorf("read a query from standard input: %w", err)
	}
	reply, err := answer(ctx, request)
	if err != nil {
		reply.Error = fmt.Sprintf("%.1000s", err)
	}
	return json.NewEncoder(out).Encode(reply)
}

func answer(ctx context.Context, request Request) (reply Reply, err error) {
	s, err := backend.OpenToRead(request.Root, backend.WithLogin(request.Kerberos, request.S3))
	if err != nil {
		return reply, err
	}
	defer s.Close()
	result, err := Run(ctx, s, request.Query)
	if err != nil {
		return reply, err
	}
	reply.Count = new(len(result.Rows))
	for _, row := range result.Rows[:min(len(result.Rows), QuotedRows)] {
		pairs := make([]string, len(row))
		for i, value := range row {
			pairs[i] = fmt.Sprintf("%.1000s=%.1000s", result.Columns[i], Spell(value))
		}
		reply.First = append(reply.First, fmt.Sprintf("%.1000s", strings.Join(pairs, ", ")))
	}
	return reply, nil
}
