package e2e

import (
	"fmt"
	"testing"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/table"
	"github.com/hourgate/hourgate/internal/wire"
)

func TestAnAddedColumnReachesNewHoursAndRerunFillsInOldOnes(t *testing.T) {
	r := newRig(t, 1)
	loader := config.Loader{Name: "requests", Type: config.Refine, Columns: []config.Column{{Name: "n", From: "sequence", Type: "bigint"}}}
	configure := func() { r.loaders(object{"name": loader.Name, "type": loader.Type, "columns": loader.Columns}) }
	firstRow := func(dir string) string {
		data, err := store.ReadFile(r.store, r.segments(dir)[0])
		must(t, err)
		contents, err := table.Read(data)
		must(t, err)
		return fmt.Sprint(contents.Rows[0][1:])
	}
	configure()
	daemon, _, values := r.firstHour()
	r.load("requests", h0, wire.LoadSucceeded, 1)
	equal(t, "warnings", daemon.metric("hourgate_load_warnings_total"), 0)
	daemon.stop()

	loader.Columns = append(loader.Columns, config.Column{Name: "uri_path", Type: "string"}, config.Column{Name: "status", Type: "bigint"})
	configure()
	daemon = r.start()
	r.send(values[800:]...)
	equal(t, "warnings", fmt.Sprint(r.load("requests", h0+1, wire.LoadSucceeded, 1).Warnings), "[column status is NULL in every row]")
	equal(t, "the new hour", firstRow(r.names.Output(&loader, h0+1)), "[/wiki/Private <nil>]")
	equal(t, "the old hour", firstRow(r.names.Output(&loader, h0)), "[]")
	equal(t, "warnings", daemon.metric("hourgate_load_warnings_total"), 1)
	_, page := daemon.get("/metrics")
	mentions(t, page, `hourgate_load_counts_total{figure="rows",loader="requests",source="text"} 720`)

	r.says(0, "Queued 1 hour", "rerun", "requests", "text", h0.String())
	r.load("requests", h0, wire.LoadSucceeded, 2)
	equal(t, "the old hour", firstRow(r.names.Output(&loader, h0)), "[/wiki/Private <nil>]")
}
