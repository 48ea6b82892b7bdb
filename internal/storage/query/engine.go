package query

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"sync"

	"modernc.org/libc"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var errNotSelect = errors.New("only a SELECT is allowed")

// With _dqs on, a misspelt "column" would be read as text. Sorts stay in memory, under its limit.
const dataSource = ":memory:?_dqs=0&_pragma=temp_store(memory)"

// limitHeap holds for the whole process. SQLite enforces the limit only while it counts its memory,
// which this build does not unless told before its first use.
var limitHeap = sync.OnceValue(func() error {
	tls := libc.NewTLS()
	defer tls.Close()
	on := libc.NewVaList(int32(1))
	defer libc.Xfree(tls, on)
	if code := sqlite3.Xsqlite3_config(tls, sqlite3.SQLITE_CONFIG_MEMSTATUS, on); code != sqlite3.SQLITE_OK {
		return fmt.Errorf("limit SQLite's memory: code %d", code)
	}
	sqlite3.Xsqlite3_hard_heap_limit64(tls, int64(maxHeap))
	return nil
})

// connector gives each query a driver of its own, since a driver holds the tables.
type connector struct{ driver *sqlite.Driver }

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.driver.Open(dataSource) }
func (c connector) Driver() driver.Driver                        { return c.driver }

// withEngine lends a connection that can only read the two tables.
func withEngine(ctx context.Context, w *warehouse, use func(*sql.Conn) error) error {
	if err := limitHeap(); err != nil {
		return err
	}
	d := &sqlite.Driver{}
	if err := d.RegisterCollationUtf8(timeCollation, compareTimes); err != nil {
		return err
	}
	for _, s := range schemas {
		if err := d.RegisterModule(s.name, &virtualTable{schema: s, warehouse: w}); err != nil {
			return err
		}
	}
	db := sql.OpenDB(connector{d})
	defer func() { _ = db.Close() }()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if err := confine(ctx, conn); err != nil {
		return err
	}
	err = use(conn)
	if w.failure != nil {
		return w.failure
	}
	return explain(err)
}

func confine(ctx context.Context, conn *sql.Conn) error {
	for _, s := range schemas {
		if _, err := conn.ExecContext(ctx, fmt.Sprintf("CREATE VIRTUAL TABLE %s USING %[1]s", s.name)); err != nil {
			return err
		}
	}
	if _, err := sqlite.Limit(conn, sqlite3.SQLITE_LIMIT_LENGTH, int(maxValue)); err != nil {
		return err
	}
	return conn.Raw(func(raw any) error { return raw.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(authorize) })
}

func authorize(action sqlite.AuthorizerActionCode, _, function, _, _ string) sqlite.AuthorizerReturnCode {
	if action == sqlite.AuthSelect || action == sqlite.AuthRead || action == sqlite.AuthRecursive ||
		action == sqlite.AuthFunction && function != "load_extension" {
		return sqlite.AuthorizerOK
	}
	return sqlite.AuthorizerDeny
}

// The driver puts a code's name before SQLite's message, and its number after.
var decoration = regexp.MustCompile(`^SQL logic error: | \(\d+\)$`)

func explain(err error) error {
	cause, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch cause.Code() {
	case sqlite3.SQLITE_NOMEM:
		return fmt.Errorf("the query needs more than %s of memory", maxHeap)
	case sqlite3.SQLITE_TOOBIG:
		return fmt.Errorf("a value is larger than %s", maxValue)
	case sqlite3.SQLITE_AUTH:
		return errNotSelect
	}
	return errors.New(decoration.ReplaceAllString(cause.Error(), ""))
}
