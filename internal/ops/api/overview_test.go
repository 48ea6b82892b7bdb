package api

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

func TestHungStorageKeepsTheBadHoursInSightAndHoldsUpNoScrape(t *testing.T) {
	withSite(t, func(s *site) {
		s.ready(s.now-1, event.Bad)
		s.put(s.names.Status(), wire.Status{UpdatedAt: time.Now()})
		s.want("/api/v1/overview", http.StatusOK, `"tone":"critical","headline":"1 bad hour"`)
		s.hang = make(chan struct{})
		s.opens.Store(0)
		for range 3 {
			time.Sleep(freshFor)
			s.get("/api/v1/overview")
		}
		s.want("/api/v1/overview", http.StatusOK, `"headline":"Storage is in trouble, 1 bad hour"`, `"late":true`)
		for _, kind := range []string{"bad-hour", "storage"} {
			if want := `hourgate_needs_attention{kind="` + kind + `",source="text"} 1`; !strings.Contains(s.get("/metrics").Body.String(), want) {
				s.Errorf("the metrics lack %s", want)
			}
		}
		if opens := s.opens.Load(); opens != 1 {
			s.Errorf("storage was asked %d times while it hung, want once", opens)
		}
		close(s.hang)
		synctest.Wait()
		s.want("/api/v1/overview", http.StatusOK, `"headline":"1 bad hour"`)
	})
}

func TestTheFirstVisitorFindsTheManifestsRead(t *testing.T) {
	withSite(t, func(s *site) {
		for h := s.now - 48; h < s.now; h++ {
			s.ready(h, event.Bad)
		}
		go s.handler.ReadAhead(s.Context())
		time.Sleep(time.Minute)
		s.opens.Store(0)
		s.want("/api/v1/overview", http.StatusOK, "48 bad hours")
		if opens := s.opens.Load(); opens != 2 {
			s.Errorf("%d files were opened, want only the gate's status and the loaders' progress", opens)
		}
	})
}

func TestADamagedFileBlanksOnlyItself(t *testing.T) {
	withSite(t, func(s *site) {
		s.put(s.names.Manifest(s.now-1, 1), "damaged")
		s.ready(s.now-2, event.Good)
		s.put(s.names.Gaps(s.now-2), "damaged")
		s.put(s.names.Receipt("refine", s.now-2), "damaged")
		s.want(hoursPath, http.StatusOK, `T23","state":"unknown"`, `T22","state":"good"`, `"loader":"refine","state":"unknown"`)
		s.want(hoursPath+"/1999-12-31T23", http.StatusOK, `"state":"unknown"`, "hourgate recheck text 1999-12-31T23 --reason 'damaged manifest'")
		s.want(hoursPath+"/1999-12-31T22", http.StatusOK, `"state":"good"`, `"damaged":["read `, s.names.Gaps(s.now-2))
	})
}

func TestAnOpenHourHasLastWeeksFigureEvenIfThatWasBad(t *testing.T) {
	withSite(t, func(s *site) {
		then := s.now - hour.Week
		s.put(s.names.Manifest(then, 1), wire.Manifest{Hour: then, Revision: 1, Stats: event.Stats{Verdict: event.Bad, CountUnique: 77}})
		s.put(s.names.Status(), wire.Status{Open: []wire.OpenHour{{Hour: s.now}}})
		s.want(hoursPath+"/2000-01-01T00", http.StatusOK, `"last_week":77`)
	})
}
