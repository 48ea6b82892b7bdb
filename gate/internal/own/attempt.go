package own

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hourgate/hourgate/internal/child"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/query"
	"github.com/hourgate/hourgate/internal/wire"
)

// startUp is what a query's process gets beyond the query's own limit, which it keeps itself.
const startUp = 30 * time.Second

// maxDiagnostics is how many bytes from the end of standard error an error quotes.
const maxDiagnostics = 700

func runQuery(ctx context.Context, env *role.Env, c config.OwnCheck, m *wire.Manifest) (finding, error) {
	self, err := os.Executable()
	if err != nil {
		return finding{}, fmt.Errorf("find hourgate's own program: %w", err)
	}
	request := query.Request{
		Root: env.Store.URL("."), Kerberos: env.Config.Storage.Kerberos, S3: env.Config.Storage.S3,
		Query: query.Query{SQL: c.SQL, Variables: m.Variables(), Timeout: c.Timeout},
	}
	for _, source := range env.Config.Sources {
		request.Sources = append(request.Sources, source.Name)
	}
	out, err := execute(ctx, env, child.Command{Args: []string{self, query.ChildCommand}, Stdin: wire.Marshal(request), Timeout: c.Timeout + startUp})
	if err != nil {
		return finding{}, err
	}
	var reply query.Reply
	if err := json.Unmarshal(out, &reply); err != nil {
		return finding{}, fmt.Errorf("read the query's reply: %w", err)
	}
	if reply.Count == nil {
		return finding{}, errors.New(reply.Error)
	}
	return finding{noun: "row", count: *reply.Count, first: reply.First}, nil
}

func runCommand(ctx context.Context, env *role.Env, c config.OwnCheck, m *wire.Manifest) (finding, error) {
	args, variables := make([]string, len(c.Command)), m.Variables()
	for i, arg := range c.Command {
		args[i] = variables.Expand(arg)
	}
	out, err := execute(ctx, env, child.Command{Args: args, Timeout: c.Timeout})
	found := finding{noun: "line"}
	for line := range bytes.Lines(out) { // A blank line counts: it is how Hive prints a row of empty text.
		if found.count++; found.count <= query.QuotedRows {
			found.first = append(found.first, string(line))
		}
	}
	return found, err
}

// execute returns the whole output of a program that succeeded.
func execute(ctx context.Context, env *role.Env, c child.Command) ([]byte, error) {
	c.Env = child.Environment(backend.Environment(env.Config.Storage.Root, env.Config.Storage.S3)...)
	out, err := child.Run(ctx, c)
	said := bytes.TrimSpace(out.Stderr)
	switch {
	case out.Truncated:
		return nil, fmt.Errorf("printed more than %s", config.Bytes(child.MaxStdout))
	case err != nil && len(said) > 0:
		return nil, fmt.Errorf("%w: %s", err, said[max(0, len(said)-maxDiagnostics):])
	}
	return out.Stdout, err
}
