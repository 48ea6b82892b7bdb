// Package icebergtable is the body of the program hourgate-iceberg. It changes a table through a REST catalog.
//
// It writes each snapshot's manifests itself, one for each source and day. A commit then reads and writes only
// that day's, however many hours the table holds. docs/iceberg.md describes what readers see.
package icebergtable

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/apache/iceberg-go/table"

	"github.com/hourgate/hourgate/internal/storage/backend"
	protocol "github.com/hourgate/hourgate/internal/storage/iceberg"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// Serve carries out one request. A failure goes in the reply, and an error here means that the exchange broke.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	var request protocol.Request
	if err := json.NewDecoder(in).Decode(&request); err != nil {
		return fmt.Errorf("read a request of hourgate's, which must be of the same release: %w", err)
	}
	reply, err := answer(ctx, request)
	if err != nil {
		reply.Error = fmt.Sprintf("%.1000s", strings.Join(strings.Fields(withoutSecrets(explain(err).Error(), request.Iceberg)), " "))
	}
	return json.NewEncoder(out).Encode(reply)
}

// session is one request, with its catalog and storage open.
type session struct {
	protocol.Request
	catalog *rest.Catalog
	name    table.Identifier
	store   store.Store // Nil for the actions that touch no file.
}

func open(ctx context.Context, request protocol.Request) (s *session, err error) {
	s = &session{Request: request, name: strings.Split(request.Iceberg.Table, ".")}
	if s.catalog, err = connect(ctx, request.Iceberg); err != nil || s.Action == protocol.Check || s.Action == protocol.Prepare {
		return s, err
	}
	s.store, err = backend.OpenToRead(s.Root, backend.WithLogin(s.Kerberos, s.S3))
	return s, err
}

func answer(ctx context.Context, request protocol.Request) (reply protocol.Reply, err error) {
	s, err := open(ctx, request)
	if err != nil {
		return reply, err
	} else if s.store != nil {
		defer s.store.Close()
	}
	switch s.Action {
	case protocol.Check:
		err = s.check(ctx)
	case protocol.Prepare:
		reply.FieldIDs, err = s.prepare(ctx)
	case protocol.Publish, protocol.Withdraw, protocol.Purge:
		reply.Warning, err = s.change(ctx)
	default:
		err = fmt.Errorf("hourgate-iceberg does not know the action %.40q; install the one of hourgate's own release", s.Action)
	}
	return reply, err
}
